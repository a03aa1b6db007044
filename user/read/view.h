/* SPDX-License-Identifier: GPL-2.0-only */
/* The ways to show a timeline. */
#ifndef READ_VIEW_H
#define READ_VIEW_H

#include "base/output.h"
#include "timeline/filter.h"
#include "timeline/timeline.h"

struct lanes;

/**
 * struct view - the state of showing a timeline
 * @out: where it goes
 * @source: the recording, for its symbols
 * @timeline: its timeline
 * @filter: what chose the events
 * @scratch: for what libtraceevent prints
 * @time_width: the columns of a time
 * @open_entry: the sequence of a syscall entry whose line awaits its result, or 0
 * @lanes: the state of lanes_view
 * @caveat: what the user should be told after the output, or NULL
 */
struct view {
	struct output *out;
	struct source *source;
	const struct timeline *timeline;
	const struct filter *filter;
	struct trace_seq scratch;
	int time_width;
	uint64_t open_entry;
	struct lanes *lanes;
	const char *caveat;
};

/**
 * struct view_ops - one way to show a timeline
 * @begin: comes before the events, with all from @scratch on zero; returns 0 or -ENOMEM; optional
 * @observe: is given every event, before any is shown and even if none is; optional
 * @show: shows one event
 * @end: comes after them; optional
 */
struct view_ops {
	int (*begin)(struct view *view);
	void (*observe)(struct view *view, const struct event *event);
	void (*show)(struct view *view, const struct event *event);
	void (*end)(struct view *view);
};

extern const struct view_ops text_view;
extern const struct view_ops json_view;
extern const struct view_ops lanes_view;

#endif
