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

/**
 * struct frame - an open call or span
 * @entry: the event that opened it; for a call that has two, the call_enter
 * @function: a call's address
 * @name: a span's name, which the frame owns
 * @sp: the low half of the stack pointer at a call's entry
 * @depth: the frames that it is shown beneath
 * @has_function: whether a function event has told of it
 * @has_return: whether a call_enter has, so that its end will be seen
 * @is_overhead: whether it is part of running a probe
 */
struct frame {
	struct moment entry;
	uint64_t function;
	char *name;
	uint32_t sp;
	uint32_t depth;
	bool has_function;
	bool has_return;
	bool is_overhead;
};

/**
 * struct nest - one stack of frames
 * @frames: outermost first
 * @count: how many
 * @capacity: how many there is room for
 * @excess: open spans beyond NESTING_MAX
 * @latest: the last event that used it
 */
struct nest {
	struct frame *frames;
	uint32_t count;
	uint32_t capacity;
	uint64_t excess;
	struct moment latest;
};

/**
 * struct nesting - made at a thread's first call or span
 * @nests: its stacks
 * @loose_name: the name in its latest span event, if no frame has that
 */
struct nesting {
	struct nest nests[NESTS];
	char *loose_name;
};

struct tracker;

struct nest *nesting_use(const struct tracker *tracker, const struct event *event, size_t which);
void nesting_leave_program(struct nesting *nesting);
void nesting_free(struct nesting *nesting);
int nest_push(struct nest *nest, const struct frame *frame);
void nest_clear(struct nest *nest);

static inline struct frame *nest_top(const struct nest *nest)
{
	return nest->count ? &nest->frames[nest->count - 1] : NULL;
}

/* calls.c and spans.c; each returns 0 or -ENOMEM. */
int calls_enter(struct tracker *tracker, struct event *event);
int calls_return(struct tracker *tracker, struct event *event);
int spans_apply(struct tracker *tracker, struct event *event);

#endif
