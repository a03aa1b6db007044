/* SPDX-License-Identifier: GPL-2.0-only */
/* The ways to show a timeline. */
#ifndef READ_VIEW_H
#define READ_VIEW_H

#include "base/output.h"
#include "timeline/event.h"

/**
 * struct view - the state of showing a timeline
 * @out: where it goes
 * @source: the recording, for its symbols
 * @scratch: for what libtraceevent prints
 * @time_width: the columns of a time
 * @open_entry: the sequence of a syscall entry whose line awaits its result, or 0
 */
struct view {
	struct output *out;
	struct source *source;
	struct trace_seq scratch;
	int time_width;
	uint64_t open_entry;
};

/**
 * struct view_ops - one way to show a timeline
 * @begin: comes before the events, with @out and @source set and the rest zero; optional
 * @show: shows one event
 * @end: comes after them; optional
 */
struct view_ops {
	void (*begin)(struct view *view);
	void (*show)(struct view *view, const struct event *event);
	void (*end)(struct view *view);
};

extern const struct view_ops text_view;
extern const struct view_ops json_view;

#endif
