// SPDX-License-Identifier: GPL-2.0-only
/* The "sched" group. */
#include <linux/mm_types.h>
#include <trace/events/sched.h>

#include "hooks/sched.h"
#include "hooks/tracepoint.h"

static __always_inline bool write_switch(enum ktracer_pace pace, struct ktracer_sink *sink,
					 const struct task_struct *prev,
					 const struct task_struct *next, u32 state)
{
	/* The scheduler runs in a task, with interrupts off and its run queue locked. */
	const u32 context = KTRACER_FLAG_IRQS_OFF << 16 | 2 * PREEMPT_DISABLE_OFFSET << 24;
	struct ktracer_switch_event *event;
	struct ktracer_writer writer;

	if (!ktracer_begin_at(pace, &writer, sink, context | KTRACER_TYPE_sched_switch, event))
		return false;
	event->prev_pid = prev->pid;
	event->next_pid = next->pid;
	event->prev_prio = prev->prio;
	event->next_prio = next->prio;
	event->prev_state = state;
	ktracer_end(&writer, event);
	return true;
}

static noinline void write_switch_any(struct ktracer_sink *sink, const struct task_struct *prev,
				      const struct task_struct *next, u32 state)
{
	write_switch(KTRACER_ANY, sink, prev, next, state);
}

static void on_switch(void *sink, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	u32 state = ktracer_switch_state(preempt, prev_state, prev);

	if (!write_switch(KTRACER_FAST, sink, prev, next, state))
		write_switch_any(sink, prev, next, state);
}

static __always_inline bool write_wake(enum ktracer_pace pace, struct ktracer_sink *sink,
				       const struct task_struct *task, u32 kind)
{
	struct ktracer_wake_event *event;
	struct ktracer_writer writer;

	if (!ktracer_begin_at(pace, &writer, sink, kind, event))
		return false;
	event->pid = task->pid;
	event->prio = task->prio;
	event->target_cpu = task_cpu(task);
	ktracer_end(&writer, event);
	return true;
}

static noinline void write_wake_any(struct ktracer_sink *sink, const struct task_struct *task,
				    u32 kind)
{
	write_wake(KTRACER_ANY, sink, task, kind);
}

static __always_inline void on_wake(struct ktracer_sink *sink, const struct task_struct *task,
				    enum ktracer_type type)
{
	u32 kind;

	ktracer_tracepoint_enter();
	kind = ktracer_context() | type;
	if (!write_wake(KTRACER_FAST, sink, task, kind))
		write_wake_any(sink, task, kind);
	ktracer_tracepoint_leave();
}

static void on_waking(void *sink, struct task_struct *task)
{
	on_wake(sink, task, KTRACER_TYPE_sched_waking);
}

static void on_wakeup(void *sink, struct task_struct *task)
{
	on_wake(sink, task, KTRACER_TYPE_sched_wakeup);
}

static void on_wakeup_new(void *sink, struct task_struct *task)
{
	on_wake(sink, task, KTRACER_TYPE_sched_wakeup_new);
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
