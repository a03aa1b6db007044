/* SPDX-License-Identifier: GPL-2.0-only */
/* The "fields" of stacks, samples and waits. */
#ifndef READ_JSON_STACK_H
#define READ_JSON_STACK_H

#include "read/view.h"

void json_stack(struct view *view, const struct event *event);
void json_stack_sample(struct view *view, const struct event *event);
void json_stack_offcpu(struct view *view, const struct event *event);

#endif
