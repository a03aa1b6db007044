/* SPDX-License-Identifier: GPL-2.0-only */
/* The ways to show a timeline. */
#ifndef READ_VIEW_H
#define READ_VIEW_H

#include "base/output.h"
#include "filter/filter.h"
#include "timeline/timeline.h"

#define VIEW_ENTRIES_KEPT 1024

#define VIEW_UNRESOLVED "user frames are missing: only --follow and a finished --record have them"

struct lanes;

/**
 * struct view - the state of showing a timeline
 * @out: where it goes
 * @source: the recording, for its symbols
 * @timeline: its timeline
 * @filter: what chose the events
 * @scratch: for what libtraceevent prints
 * @time_width: the columns of a time
 * @event_column: the columns before an event's description
 * @open_entry: the sequence of an entry whose line awaits its result, or 0
 * @open_function: that of a graph's function whose line awaits its arguments, or 0
 * @open_caller: the address to end that line with if none come, or 0
 * @last_shown: the sequence of the event that the last line ends with
 * @entries: the sequences of function entries lately shown, by their low bits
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
	int event_column;
	uint64_t open_entry;
	uint64_t open_function;
	uint64_t open_caller;
	uint64_t last_shown;
	uint64_t entries[VIEW_ENTRIES_KEPT];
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

static inline bool view_has_shown(const struct view *view, uint64_t entry)
{
	return entry && view->entries[entry % VIEW_ENTRIES_KEPT] == entry;
}

extern const struct view_ops text_view;
extern const struct view_ops json_view;
extern const struct view_ops lanes_view;

#endif
