// SPDX-License-Identifier: GPL-2.0-only
/* "offcpu[:MIN]": the times of each target's waits, kept in its slot. */
#include <linux/mm_types.h>
#include <trace/events/sched.h>

#include "hooks/sched.h"
#include "hooks/tracepoint.h"

#define DEFAULT_MIN_NS NSEC_PER_MSEC

static __always_inline struct ktracer_wait *wait_of(struct ktracer_sink *sink,
						    const struct task_struct *task)
{
	u32 round = READ_ONCE(sink->waits.round);
	struct ktracer_task_slot *slot;

	/* Any task may be moved into a cgroup while it waits. */
	if (!task->pid || !(ktracer_sink_wants(sink, task) || sink->targets.cgroup))
		return NULL;
	slot = ktracer_tasks_find(&sink->tasks, task->pid);
	if (!slot)
		return NULL;
	if (unlikely(slot->wait.round != round))
		slot->wait = (struct ktracer_wait){ .round = round };
	return &slot->wait;
}

static void on_waking(void *sink, struct task_struct *task)
{
	struct ktracer_wait *wait = wait_of(sink, task);

	if (!wait)
		return;
	ktracer_tracepoint_enter();
	wait->woken = ktracer_clock_read();
	wait->waker = current->pid;
	wait->waker_flags = ktracer_context() >> 16;
	ktracer_tracepoint_leave();
}

static void end_wait(struct ktracer_sink *sink, struct task_struct *task, struct ktracer_wait *wait,
		     u64 now)
{
	/* Pairs with ktracer_waits_set(). */
	u64 min_ns = smp_load_acquire(&sink->waits.min_ns), since = READ_ONCE(sink->waits.since);

	if (!wait->entered) {
		wait->entered = since;
		wait->state = KTRACER_STATE_OLDER;
	}
	/* A new task has not waited for anything. */
	if (min_ns && task->nvcsw + task->nivcsw && ktracer_sink_wants(sink, task) &&
	    ktracer_clock_elapsed(wait->entered, now) >= min_ns)
		ktracer_waits_resume(sink, task, wait, now);
	wait->entered = 0;
	wait->woken = 0;
}

static void on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	struct ktracer_sink *sink = data;
	struct ktracer_wait *leaving = wait_of(sink, prev), *arriving = wait_of(sink, next);
	struct ktracer_resumed *resumed = &raw_cpu_ptr(sink->scratch)->resumed;
	u64 now;

	/* The task has left again before the interrupt came. */
	if (unlikely(resumed->is_due))
		ktracer_waits_flush(resumed);
	if (!leaving && !arriving)
		return;
	now = ktracer_clock_read();
	if (leaving) {
		leaving->entered = now;
		/* A pending signal keeps a task runnable, whatever state it asked for. */
		prev_state = task_is_running(prev) ? TASK_RUNNING : prev_state;
		leaving->state = ktracer_switch_state(preempt, prev_state, prev);
	}
	if (arriving)
		end_wait(sink, next, arriving, now);
}

static const struct ktracer_tracepoint offcpu_tracepoints[] = {
	KTRACER_TRACEPOINT_AS("offcpu's wakings", sched_waking, NONE, on_waking),
	KTRACER_TRACEPOINT_AS("offcpu's switches", sched_switch, NONE, on_switch),
	{}
};

int ktracer_plan_offcpu(struct ktracer_plan *plan, const struct ktracer_item *item)
{
	const char *argument = ktracer_item_argument(item->body);
	u64 min_ns = DEFAULT_MIN_NS;

	if (*argument && !ktracer_parse_time(argument, &min_ns))
		return ktracer_refuse(plan->error, -EINVAL,
				      KTRACER_ITEM "expected a whole number of ns, us, ms or s",
				      item->text);
	plan->offcpu_ns = min_not_zero(plan->offcpu_ns, max(min_ns, 1ULL));
	return ktracer_plan_table(plan, offcpu_tracepoints);
}
