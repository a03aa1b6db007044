/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * When each CPU was offline, and when the whole machine was suspended.
 *
 * The kernel suppresses all tracepoints on a CPU that it has marked offline, which it does while
 * that CPU still runs. So the last switch of a CPU that stops, from migration/N to idle, is never
 * seen, nor is what that task wakes. Probes there still fire, even just after EVENT_CPU_OFFLINE.
 */
#ifndef TIMELINE_HOTPLUG_H
#define TIMELINE_HOTPLUG_H

#include "timeline/event.h"

enum cpu_phase {
	CPU_UP,
	CPU_STOPPING,
	CPU_DOWN,
	CPU_STARTING,
};

/* One CPU; it is taken to be up until something says otherwise. */
struct cpu_life {
	size_t stream;
	enum cpu_phase phase; /* where it is now */
	/* If it is down or starting, when it went offline; 0 if before the recording. */
	uint64_t down_since;
	/* The last time at which the task of its last switch is known to have run; 0 if never. */
	uint64_t seen;
	/* The tid of that task while it is stopping, and from then on that of its last one. */
	int32_t runner;
};

/* The part of a suspend that is on the timeline; all of it if the clock ran on. */
struct suspend {
	uint64_t from; /* its start */
	uint64_t to; /* its end; UINT64_MAX while it lasts */
	uint64_t earlier; /* the sum of those before it */
};

struct hotplug {
	const struct source *source;
	struct cpu_life *cpus; /* one for each stream */
	struct suspend *suspends; /* by rising time */
	size_t suspend_count;
	bool is_suspended; /* the last of them has yet to end */
	uint64_t slept; /* in those that have ended, whether or not the clock stood still */
};

int hotplug_init(struct hotplug *hotplug, const struct source *source);
int hotplug_apply_slowly(struct hotplug *hotplug, struct event *event);
const struct suspend *hotplug_suspend_before(const struct hotplug *hotplug, uint64_t time);
uint64_t hotplug_awake_until(const struct hotplug *hotplug, uint64_t time);
void hotplug_release(struct hotplug *hotplug);

/* To be given every event, once its tasks are known. Returns 0 or -ENOMEM. */
static inline int hotplug_apply(struct hotplug *hotplug, struct event *event)
{
	struct cpu_life *cpu = &hotplug->cpus[event->stream];
	const enum event_kind kind = event->type->kind;

	if (unlikely(cpu->phase != CPU_UP || hotplug->is_suspended || kind == EVENT_LOST ||
		     kind >= EVENT_CPU_STOPPING))
		return hotplug_apply_slowly(hotplug, event);
	cpu->seen = event->time;
	return 0;
}

/* Returns the ns between two times in which the machine was not suspended. */
static inline uint64_t hotplug_time_awake(const struct hotplug *hotplug, uint64_t from, uint64_t to)
{
	if (from >= to)
		return 0;
	if (!hotplug->suspend_count)
		return to - from;
	return hotplug_awake_until(hotplug, to) - hotplug_awake_until(hotplug, from);
}

#endif
