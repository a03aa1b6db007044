/* SPDX-License-Identifier: GPL-2.0-only */
/* What each event does to the tasks, and what the events before it tell about it. */
#ifndef TIMELINE_TRACKER_H
#define TIMELINE_TRACKER_H

#include "timeline/fd/descriptors.h"
#include "timeline/states.h"

/* The state of one stream. */
struct tracked_cpu {
	struct task idle; /* its idle task */
	uint64_t last_break; /* the sequence of its last switch or gap */
	uint64_t last_gap; /* that of its last gap, or of the last change in what is recorded */
	/* By context, its latest event, which a stack may follow. */
	struct stack_owner owners[CONTEXTS];
	bool is_in_gap; /* whether its events are missing now */
};

/* All zero is an empty one. */
struct tracker {
	struct source *source;
	struct clock *clock;
	struct task_table tasks;
	struct tracked_cpu *cpus; /* one for each of its streams */
	size_t open_gaps; /* how many of those are in a gap */
	/* The sequence of the last event that ended a gap or changed what is recorded. */
	uint64_t last_gap;
	/* The sequence from which switches are known to be recorded, or UINT64_MAX. */
	uint64_t switches_since;
	bool lacks_renames; /* whether nothing but an exec tells of the name that it gives */
	struct descriptors descriptors; /* what the descriptors of the tasks refer to */
	struct hotplug hotplug; /* its offline CPUs and its suspends */
	struct states states; /* what its threads are doing */
	/* By ABI and number, for the syscalls met so far. */
	const struct signature *signatures[SYSCALL_ABIS][SYSCALL_NUMBERS];
	/* Likewise, by socketcall()'s first argument. */
	const struct signature *socket_calls[SOCKET_CALLS];
};

int tracker_init(struct tracker *tracker, struct source *source, struct clock *clock,
		 struct error *error);
void tracker_open_gap(struct tracker *tracker, size_t stream);
int tracker_apply(struct tracker *tracker, struct event *event);
void tracker_release(struct tracker *tracker);

/*
 * A task may run anywhere, so a gap on any CPU could hide its events, unless it is known to have
 * stayed on one that had none.
 */
static inline bool tracker_is_unbroken(const struct tracker *tracker, const struct moment *start,
				       const struct event *end)
{
	if (!tracker->open_gaps && start->sequence > tracker->last_gap)
		return true;
	return start->stream == end->stream && start->sequence > tracker->switches_since &&
	       start->sequence > tracker->cpus[end->stream].last_break;
}

static inline void tracker_measure(const struct tracker *tracker, const struct moment *start,
				   struct event *end)
{
	end->has_duration = tracker_is_unbroken(tracker, start, end) && start->time <= end->time;
	end->duration = end->has_duration ? end->time - start->time : 0;
}

#endif
