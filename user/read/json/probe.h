/* SPDX-License-Identifier: GPL-2.0-only */
/* The "fields" of probes and calls. */
#ifndef READ_JSON_PROBE_H
#define READ_JSON_PROBE_H

#include "read/view.h"

void json_symbol(struct view *view, uint64_t address);
void json_probe_place(struct view *view, const struct event *event);
void json_probe_function(struct view *view, const struct event *event);
void json_probe_entry(struct view *view, const struct event *event);
void json_probe_return(struct view *view, const struct event *event);

#endif
