/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one place that works out what each thread was doing. Every view takes its figures from the
 * intervals made here, or from the struct sched_state of a task.
 */
#ifndef TIMELINE_STATES_H
#define TIMELINE_STATES_H

#include "timeline/hotplug.h"

/**
 * struct interval - a time that a thread spent in one state; it may be empty
 * @task: the thread, which may be an idle task
 * @from: its start, or 0 for the start of the recording
 * @to: its end
 * @state: THREAD_UNKNOWN also where a later event shows that one is missing
 * @cpu: where the thread ran, or was to run; UINT32_MAX if that is not known
 * @stream: if it ran, that CPU's
 * @is_cut: whether a gap or the end of the recording ended it, and no event
 * @is_last: whether the thread's life ended with it
 *
 * A sleep that is not cut was ended by the wakeup in the task's struct sched_state.
 */
struct interval {
	const struct task *task;
	uint64_t from;
	uint64_t to;
	enum thread_state state;
	uint32_t cpu;
	size_t stream;
	bool is_cut;
	bool is_last;
};

/**
 * struct states - all zero is the start of a recording
 * @intervals: those that the current event has finished; after the last event, all that were open
 * @count: how many
 * @room: how many fit
 * @cpus: one for each stream
 * @hotplug: which of them are offline
 * @known: the tasks whose state is known
 * @clear_from: the time since which no events are missing, or 0 if none ever were
 * @previous: the time of the event before
 * @has_switches: whether switches are being recorded
 * @has_wakes: whether there has been a sched_waking or a sched_wakeup. Without them a sleep cannot
 *	be told from the wait for a CPU after it, and both are unknown.
 * @has_wakings: whether there has been a sched_waking
 * @has_forks: whether forks are recorded
 * @has_births: whether those or the first wake-ups are, so that a task without one is older
 * @out_of_memory: whether an interval is missing for that reason
 */
struct states {
	struct interval *intervals;
	size_t count;
	size_t room;
	struct sched_cpu *cpus;
	const struct hotplug *hotplug;

	LIST_HEAD(, task) known;
	uint64_t clear_from;
	uint64_t previous;
	bool has_switches;
	bool has_wakes;
	bool has_wakings;
	bool has_forks;
	bool has_births;
	bool out_of_memory;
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
