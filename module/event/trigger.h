/* SPDX-License-Identifier: GPL-2.0-only */
/* A capture's trigger: marks an event, and keeps the history before it for the reader. */
#ifndef KTRACER_EVENT_TRIGGER_H
#define KTRACER_EVENT_TRIGGER_H

#include <linux/atomic.h>
#include <ktracer/trigger.h>

#include "event/stack.h"
#include "event/syscalls.h"

enum ktracer_trigger_state {
	KTRACER_TRIGGER_NONE,
	KTRACER_TRIGGER_ARMED,
	KTRACER_TRIGGER_FIRING,
	KTRACER_TRIGGER_FIRED,
};

/**
 * struct ktracer_trigger - all zero is none
 * @condition: what it waits for; set before any hook is attached
 * @syscalls: those that it watches; likewise
 * @state: an enum ktracer_trigger_state
 * @fired: how often it has; written by whoever made it KTRACER_TRIGGER_FIRING
 * @matches: how often the condition held, armed or not
 */
struct ktracer_trigger {
	struct ktracer_condition condition;
	struct ktracer_syscalls syscalls;
	atomic_t state;
	u32 fired;
	atomic64_t matches;
};

/**
 * struct ktracer_occurrence - something that a trigger watches for
 * @task: whose it is
 * @entered: the raw time at which it began, or 0
 * @result: what it returned, as it is in the register
 * @origin: where the current task's stack starts, or NULL for where the tracer was called
 */
struct ktracer_occurrence {
	const struct task_struct *task;
	u64 entered;
	s64 result;
	const struct ktracer_origin *origin;
};

int ktracer_trigger_init(struct ktracer_trigger *trigger,
			 const struct ktracer_condition *condition);
void ktracer_trigger_test(struct ktracer_sink *sink, u32 context,
			  const struct ktracer_occurrence *occurrence);
void ktracer_trigger_hit(struct ktracer_sink *sink, u32 context,
			 const struct ktracer_origin *origin);
void ktracer_trigger_event(struct ktracer_sink *sink, u32 context,
			   const struct ktracer_origin *origin);
int ktracer_trigger_rearm(struct ktracer_sink *sink);

static inline bool ktracer_trigger_exists(const struct ktracer_trigger *trigger)
{
	return atomic_read(&trigger->state) != KTRACER_TRIGGER_NONE;
}

static inline bool ktracer_trigger_has_fired(const struct ktracer_trigger *trigger)
{
	/* Pairs with trigger_fire(). */
	return atomic_read_acquire(&trigger->state) == KTRACER_TRIGGER_FIRED;
}

/* Whether the condition can be told only at a return, or at the end of a wait. */
static inline bool ktracer_trigger_measures(const struct ktracer_trigger *trigger)
{
	return trigger->condition.measure != KTRACER_MEASURE_NONE;
}

#endif
