// SPDX-License-Identifier: GPL-2.0-only
/*
 * Calls that only their returns tell of: those of kretprobes and of ftrace's function graph. The
 * inner come first, and nothing says that they nest, so each is checked against those before it.
 */
#include "export/perfetto/perfetto.h"

#define RETURNS_MAX 1024

/* Returns false if a slice of that time would not lie around or after each earlier one. */
static bool cover(struct perfetto *perfetto, struct perfetto_thread *thread,
		  struct filter_range call)
{
	struct filter_range *outermost = thread->returns;
	size_t count = thread->return_count;

	while (count && outermost[count - 1].first > call.first)
		count--;
	if (count &&
	    (outermost[count - 1].last > call.first || outermost[count - 1].first == call.first))
		return false;
	if (count == RETURNS_MAX) {
		/* The older half become one, within which nothing can begin any more. */
		outermost[0].last = outermost[count / 2].last;
		memmove(outermost + 1, outermost + count / 2 + 1,
			(count / 2 - 1) * sizeof(*outermost));
		count /= 2;
	}
	outermost = reallocarray(outermost, count + 1, sizeof(*outermost));
	perfetto->is_short |= !outermost;
	if (!outermost)
		return false;
	outermost[count] = call;
	thread->returns = outermost;
	thread->return_count = count + 1;
	return true;
}

/* Returns whether nothing more need be written for the event, whose current task is @thread. */
bool perfetto_returns_see(struct perfetto *perfetto, const struct event *event,
			  struct perfetto_thread *thread)
{
	const struct filter_range call = { event->time - event->duration, event->time };
	struct lane *lane = &thread->lanes[LANE_RETURNS];
	struct details details = {};
	char *name;

	if (event->type->kind != EVENT_KRETPROBE || !event->has_duration ||
	    !perfetto->pass->passes || call.first < MAX(perfetto->from, thread->born) ||
	    !cover(perfetto, thread, call))
		return false;
	name = details_name(perfetto->pass->source, event);
	perfetto->is_short |= !name;
	details_add_event(&details, perfetto->pass->source, event);
	perfetto_put_event(perfetto, lane, call.first, PERFETTO__TRACK_EVENT__TYPE__SLICE_BEGIN,
			   "call", name, &details);
	perfetto_put_event(perfetto, lane, call.last, PERFETTO__TRACK_EVENT__TYPE__SLICE_END, NULL,
			   NULL, &details);
	free(name);
	return true;
}
