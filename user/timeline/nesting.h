/* SPDX-License-Identifier: GPL-2.0-only */
/* The calls and spans that a thread is inside. */
#ifndef TIMELINE_NESTING_H
#define TIMELINE_NESTING_H

#include "timeline/event.h"

/* What lies deeper is shown at this depth, and is not paired. */
#define NESTING_MAX 256

/* The stacks of a thread. The kernel's come first, by enum event_context. */
enum {
	NEST_USER = CONTEXTS,
	NEST_SPANS,
	NESTS
};

struct tracker;

uint32_t nesting_count(const struct nesting *nesting, size_t which);
uint64_t nesting_entry(const struct nesting *nesting, size_t which, uint32_t index);
void nesting_leave_program(struct nesting *nesting);
void nesting_free(struct nesting *nesting);

/* Each returns 0 or -ENOMEM. */
int calls_enter(struct tracker *tracker, struct event *event);
int calls_return(struct tracker *tracker, struct event *event);
int spans_apply(struct tracker *tracker, struct event *event);

#endif
