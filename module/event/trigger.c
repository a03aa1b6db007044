// SPDX-License-Identifier: GPL-2.0-only
/* Testing a trigger's condition, firing, and arming again. */
#include <linux/err.h>
#include <linux/log2.h>

#include "event/sink.h"
#include "ring/wake.h"

#define ALL_SIDES (KTRACER_SIDE_BELOW | KTRACER_SIDE_AT | KTRACER_SIDE_ABOVE)

/**
 * ktracer_trigger_init() - arm a trigger, before its sink has any hook
 * @trigger: zeroed
 * @condition: as user space gave it
 *
 * Context: Any context.
 * Return: 0, or -EINVAL if @condition is malformed.
 */
int ktracer_trigger_init(struct ktracer_trigger *trigger, const struct ktracer_condition *condition)
{
	if (condition->measure > KTRACER_MEASURE_RESULT || condition->sides & ~ALL_SIDES ||
	    condition->result_size > sizeof(u64) || condition->result_signed > 1 ||
	    (condition->result_size && !is_power_of_2(condition->result_size)) ||
	    !memchr(condition->text, '\0', sizeof(condition->text)))
		return -EINVAL;
	trigger->condition = *condition;
	atomic_set(&trigger->state, KTRACER_TRIGGER_ARMED);
	return 0;
}

static void trigger_fire(struct ktracer_sink *sink, u32 context,
			 const struct ktracer_occurrence *occurrence)
{
	static const struct ktracer_origin here;
	struct ktracer_trigger *trigger = &sink->trigger;
	struct ktracer_trigger_event event = {
		.pid = occurrence->task->pid,
		.entered = occurrence->entered,
	};
	struct ktracer_stack_event stack;

	/* Hooks are attached before the rings open, and stay after they have closed. */
	if (READ_ONCE(ktracer_rings_local(&sink->rings)->paused))
		return;
	atomic64_inc(&trigger->matches);
	if (atomic_cmpxchg(&trigger->state, KTRACER_TRIGGER_ARMED, KTRACER_TRIGGER_FIRING) !=
	    KTRACER_TRIGGER_ARMED)
		return;
	event.number = trigger->fired + 1;
	WRITE_ONCE(trigger->fired, event.number);
	ktracer_sink_write_string(sink, context | KTRACER_TYPE_trigger, &event, sizeof(event),
				  trigger->condition.text, strlen(trigger->condition.text));
	if (occurrence->task == current)
		ktracer_stack_write_event(sink, context | KTRACER_TYPE_stack, &stack, sizeof(stack),
					  occurrence->origin ?: &here);
	ktracer_rings_fence(&sink->rings, true);
	/* Pairs with ktracer_trigger_has_fired(): the fences are not lifted before they stand. */
	atomic_set_release(&trigger->state, KTRACER_TRIGGER_FIRED);
	ktracer_wake_readers();
}

static s64 trigger_result(const struct ktracer_condition *condition, u64 value)
{
	unsigned int top = condition->result_size * BITS_PER_BYTE - 1;

	if (!condition->result_size)
		return value >= (u32)-MAX_ERRNO && value <= U32_MAX ? (s32)value : (s64)value;
	return condition->result_signed ? sign_extend64(value, top) : value & GENMASK_ULL(top, 0);
}

static bool trigger_holds(const struct ktracer_condition *condition,
			  const struct ktracer_occurrence *occurrence)
{
	s64 value;

	if (condition->measure == KTRACER_MEASURE_NONE)
		return true;
	if (condition->measure == KTRACER_MEASURE_RESULT) {
		value = trigger_result(condition, occurrence->result);
	} else {
		value = ktracer_clock_elapsed(occurrence->entered, ktracer_clock_read());
		/* Nobody knows how long it took. */
		if (!occurrence->entered || value < 0)
			return false;
	}
	if (value == condition->limit)
		return condition->sides & KTRACER_SIDE_AT;
	return condition->sides &
	       (value < condition->limit ? KTRACER_SIDE_BELOW : KTRACER_SIDE_ABOVE);
}

/**
 * ktracer_trigger_test() - fire if a call or a wait that has just ended meets the condition
 * @sink: whose trigger
 * @context: the current one
 * @occurrence: the call or the wait, whose own events have been written
 *
 * Context: Any context, with preemption disabled.
 */
void ktracer_trigger_test(struct ktracer_sink *sink, u32 context,
			  const struct ktracer_occurrence *occurrence)
{
	if (trigger_holds(&sink->trigger.condition, occurrence))
		trigger_fire(sink, context, occurrence);
}

/**
 * ktracer_trigger_hit() - fire at an event or an entry, unless the condition needs its end
 * @sink: whose trigger
 * @context: that of the event, which has been written
 * @origin: where it happened, or NULL for where the tracer was called
 *
 * Context: Any context, with preemption disabled.
 */
void ktracer_trigger_hit(struct ktracer_sink *sink, u32 context,
			 const struct ktracer_origin *origin)
{
	if (!ktracer_trigger_measures(&sink->trigger))
		trigger_fire(sink, context,
			     &(struct ktracer_occurrence){ .task = current, .origin = origin });
}

/* The same for an event of any task, but the reader: saving one file would cause the next. */
void ktracer_trigger_event(struct ktracer_sink *sink, u32 context,
			   const struct ktracer_origin *origin)
{
	if (current->tgid != sink->targets.reader || ktracer_context_level(context))
		ktracer_trigger_hit(sink, context, origin);
}

/**
 * ktracer_trigger_rearm() - let the rings overwrite their history, and the trigger fire again
 * @sink: whose trigger
 *
 * Context: Process context; one caller at a time.
 * Return: 0, or -EINVAL unless it has fired.
 */
int ktracer_trigger_rearm(struct ktracer_sink *sink)
{
	if (!ktracer_trigger_has_fired(&sink->trigger))
		return -EINVAL;
	ktracer_rings_fence(&sink->rings, false);
	/* Pairs with the exchange in trigger_fire(), whose event must find room. */
	atomic_set_release(&sink->trigger.state, KTRACER_TRIGGER_ARMED);
	return 0;
}
