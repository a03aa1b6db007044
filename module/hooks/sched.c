// SPDX-License-Identifier: GPL-2.0-only
/* The "sched" group. */
#include <linux/mm_types.h>
#include <trace/events/sched.h>

#include "hooks/tracepoint.h"

/* As the kernel's own event has it: one bit for each letter, and the next for a preemption. */
static __always_inline u32 switch_state(bool preempt, unsigned int state,
					const struct task_struct *task)
{
	static_assert(TASK_REPORT_MAX == 256);

	if (preempt)
		return TASK_REPORT_MAX;
	if (likely(state <= TASK_UNINTERRUPTIBLE && !task->exit_state))
		return state;
	return BIT(__task_state_index(state, task->exit_state)) >> 1;
}

static void on_switch(void *sink, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	struct ktracer_switch_event *event;
	struct ktracer_writer writer;
	u32 context;

	ktracer_tracepoint_enter();
	/* The scheduler runs in a task, with interrupts off and its run queue locked. */
	context = ktracer_context_of(2 * PREEMPT_DISABLE_OFFSET, true);
	if (ktracer_begin(&writer, sink, context | KTRACER_TYPE_sched_switch, event)) {
		event->prev_pid = prev->pid;
		event->next_pid = next->pid;
		event->prev_prio = prev->prio;
		event->next_prio = next->prio;
		event->prev_state = switch_state(preempt, prev_state, prev);
		ktracer_end(&writer, event);
	}
	ktracer_tracepoint_leave();
}

static __always_inline void write_wake(struct ktracer_sink *sink, enum ktracer_type type,
				       const struct task_struct *task)
{
	struct ktracer_wake_event *event;
	struct ktracer_writer writer;

	ktracer_tracepoint_enter();
	if (ktracer_begin(&writer, sink, ktracer_context() | type, event)) {
		event->pid = task->pid;
		event->prio = task->prio;
		event->target_cpu = task_cpu(task);
		ktracer_end(&writer, event);
	}
	ktracer_tracepoint_leave();
}

static void on_waking(void *sink, struct task_struct *task)
{
	write_wake(sink, KTRACER_TYPE_sched_waking, task);
}

static void on_wakeup(void *sink, struct task_struct *task)
{
	write_wake(sink, KTRACER_TYPE_sched_wakeup, task);
}

static void on_wakeup_new(void *sink, struct task_struct *task)
{
	write_wake(sink, KTRACER_TYPE_sched_wakeup_new, task);
}

static void on_migrate(void *sink, struct task_struct *task, int dest_cpu)
{
	struct ktracer_migrate_event *event;
	struct ktracer_writer writer;

	ktracer_tracepoint_enter();
	if (ktracer_begin(&writer, sink, ktracer_context() | KTRACER_TYPE_sched_migrate_task,
			  event)) {
		event->pid = task->pid;
		event->prio = task->prio;
		event->orig_cpu = task_cpu(task);
		event->dest_cpu = dest_cpu;
		ktracer_end(&writer, event);
	}
	ktracer_tracepoint_leave();
}

const struct ktracer_tracepoint ktracer_sched_tracepoints[] = {
	KTRACER_TRACEPOINT(sched, sched_switch, on_switch),
	KTRACER_TRACEPOINT(sched, sched_waking, on_waking),
	KTRACER_TRACEPOINT(sched, sched_wakeup, on_wakeup),
	KTRACER_TRACEPOINT(sched, sched_wakeup_new, on_wakeup_new),
	KTRACER_TRACEPOINT(sched, sched_migrate_task, on_migrate),
	{}
};
