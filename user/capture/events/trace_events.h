/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's own trace events, for groups that are made of them. */
#ifndef CAPTURE_EVENTS_TRACE_EVENTS_H
#define CAPTURE_EVENTS_TRACE_EVENTS_H

#include "capture/events/expansion.h"

int trace_events_add(struct expansion *expansion, const struct item *group, const char *system,
		     const char *name, const char *flags, struct error *error);

#endif
