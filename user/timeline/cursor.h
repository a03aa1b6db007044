/* SPDX-License-Identifier: GPL-2.0-only */
/* One stream as whole events, with the losses at its two ends among them. */
#ifndef TIMELINE_CURSOR_H
#define TIMELINE_CURSOR_H

#include "timeline/event.h"

/* The longest event, and zeros after it: libtraceevent reads some fields past their size. */
#define EVENT_BUFFER_SIZE (KTRACER_EVENT_MAX + 1 + 256)

/* What a cursor will give next. */
enum cursor_head {
	HEAD_OVERWRITTEN, /* the loss before the first block */
	HEAD_EVENT,
	HEAD_PENDING, /* the loss after the last block */
	HEAD_END,
};

struct cursor {
	struct source *source;
	const struct type_table *types;
	struct clock *clock;
	size_t stream;
	struct block block; /* what is left of the current one; empty once the stream has ended */
	uint64_t position; /* records or whole events taken so far */
	enum cursor_head head;
	uint64_t time; /* of @head */
	const struct event_type *type; /* of the event at the start of @block */
};

int cursor_start(struct cursor *cursor, struct error *error);
int cursor_resume(struct cursor *cursor, struct error *error);
int cursor_take(struct cursor *cursor, struct event *event, char *buffer, struct error *error);
int cursor_advance(struct cursor *cursor, struct error *error);
bool cursor_is_in_gap(const struct cursor *cursor);

#endif
