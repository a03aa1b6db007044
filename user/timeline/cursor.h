/* SPDX-License-Identifier: GPL-2.0-only */
/* One stream as whole events, with the losses at its two ends among them. */
#ifndef TIMELINE_CURSOR_H
#define TIMELINE_CURSOR_H

#include "timeline/event.h"

/* The longest event, and zeros after it: libtraceevent reads some fields past their size. */
#define EVENT_BUFFER_SIZE (KTRACER_EVENT_MAX + 1 + 256)

/**
 * enum cursor_head - what a cursor will give next
 * @HEAD_OVERWRITTEN: the loss before the first block
 * @HEAD_EVENT: an event from a block
 * @HEAD_PENDING: the loss after the last block
 * @HEAD_END: nothing
 */
enum cursor_head {
	HEAD_OVERWRITTEN,
	HEAD_EVENT,
	HEAD_PENDING,
	HEAD_END,
};

/**
 * struct cursor - a place in a stream
 * @source: the recording
 * @types: its types
 * @clock: its clock
 * @stream: the stream's index
 * @block: what is left of the current block; of size 0 once the stream has ended
 * @position: records or whole events taken so far
 * @head: what comes next
 * @time: its time
 * @type: the type of the event at the start of @block
 */
struct cursor {
	struct source *source;
	const struct type_table *types;
	struct clock *clock;
	size_t stream;
	struct block block;
	uint64_t position;
	enum cursor_head head;
	uint64_t time;
	const struct event_type *type;
};

int cursor_start(struct cursor *cursor, struct error *error);
int cursor_resume(struct cursor *cursor, struct error *error);
int cursor_take(struct cursor *cursor, struct event *event, char *buffer, struct error *error);
int cursor_advance(struct cursor *cursor, struct error *error);
bool cursor_is_in_gap(const struct cursor *cursor);

#endif
