/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one place that works out what each thread was doing. Every view takes its figures from the
 * intervals made here, or from the struct sched_state of a task.
 */
#ifndef TIMELINE_STATES_H
#define TIMELINE_STATES_H

#include "timeline/hotplug.h"

/*
 * A time that a thread spent in one state; it may be empty. A sleep that is not cut was ended by
 * the wakeup in the task's struct sched_state.
 */
struct interval {
	const struct task *task; /* the thread, which may be an idle task */
	uint64_t from; /* its start, or 0 for the start of the recording */
	uint64_t to; /* its end */
	/* THREAD_UNKNOWN also where a later event shows that one is missing. */
	enum thread_state state;
	uint32_t cpu; /* where the thread ran, or was to run; UINT32_MAX if that is not known */
	size_t stream; /* if it ran, that CPU's */
	bool is_cut; /* whether a gap or the end of the recording ended it, and no event */
	bool is_last; /* whether the thread's life ended with it */
};

/* All zero is the start of a recording. */
struct states {
	/* Those that the current event has finished; after the last event, all that were open. */
	struct interval *intervals;
	size_t count;
	size_t room; /* how many fit */
	struct sched_cpu *cpus; /* one for each stream */
	const struct hotplug *hotplug; /* which of them are offline */

	LIST_HEAD(, task) known; /* the tasks whose state is known */
	/* The time since which no events are missing, or 0 if none ever were. */
	uint64_t clear_from;
	uint64_t previous; /* the time of the event before */
	bool has_switches; /* whether switches are being recorded */
	/*
	 * Whether there has been a sched_waking or a sched_wakeup. Without them a sleep cannot be
	 * told from the wait for a CPU after it, and both are unknown.
	 */
	bool has_wakes;
	bool has_wakings; /* whether there has been a sched_waking */
	bool has_forks; /* whether forks are recorded */
	/* Whether those or the first wake-ups are, so that a task without one is older. */
	bool has_births;
	bool out_of_memory; /* whether an interval is missing for that reason */
};

#define states_for_each_interval(each, states)                                         \
	for (const struct interval *each = (states)->intervals,                        \
				   *each##_end = each ? each + (states)->count : NULL; \
	     each != each##_end; each++)

struct wakeup wakeup_of(const struct event *event);
int states_init(struct states *states, const struct hotplug *hotplug);
int states_apply_slowly(struct states *states, struct event *event);
void states_exchange(struct states *states, struct task *a, struct task *b);
int states_finish(struct states *states, uint64_t end);
void states_release(struct states *states);

/* To be given every event, once its tasks are known. Returns 0 or -ENOMEM. */
static inline int states_apply(struct states *states, struct event *event)
{
	states->count = 0;
	if (event->subject || !event->is_clear || event->type->kind == EVENT_CPU_OFFLINE ||
	    (states->has_switches && !states->cpus[event->stream].current))
		return states_apply_slowly(states, event);
	states->previous = event->time;
	return 0;
}

#endif
