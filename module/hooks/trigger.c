// SPDX-License-Identifier: GPL-2.0-only
/*
 * What only a trigger watches: syscalls from entry to exit, waits for a CPU, warnings and oopses.
 * These handlers are attached after those that record, so a "trigger" event follows its cause.
 */
#include <linux/kdebug.h>
#include <linux/mm_types.h>
#include <trace/events/error_report.h>
#include <trace/events/sched.h>
#include <trace/events/syscalls.h>

#include "hooks/tracepoint.h"

#define ENTERS (KTRACER_SYSCALL_ENTER | KTRACER_SYSCALL_ENTER_SLOW)

struct oops_hook {
	struct ktracer_hook hook;
	struct notifier_block notifier;
};

static struct ktracer_task_slot *slot_of(struct ktracer_sink *sink, const struct task_struct *task)
{
	return task->pid ? ktracer_tasks_find(&sink->tasks, task->pid) : NULL;
}

static __always_inline u8 watched_flags(struct ktracer_sink *sink, int nr)
{
	if (!ktracer_sink_wants(sink, current))
		return 0;
	return ktracer_syscall_flags(&sink->trigger.syscalls, ktracer_arch_syscall_abi(), nr);
}

static void on_enter(void *sink, struct pt_regs *regs, long nr)
{
	struct ktracer_task_slot *slot;

	if (!(watched_flags(sink, nr) & ENTERS))
		return;
	ktracer_syscall_tracepoint_enter();
	slot = slot_of(sink, current);
	if (slot)
		slot->watched_since = ktracer_clock_read();
	ktracer_trigger_hit(sink, KTRACER_CONTEXT_TASK, &(struct ktracer_origin){ .regs = regs });
	ktracer_syscall_tracepoint_leave();
}

static void on_exit(void *data, struct pt_regs *regs, long ret)
{
	struct ktracer_occurrence call = { .task = current, .result = ret };
	const struct ktracer_origin origin = { .regs = regs };
	struct ktracer_sink *sink = data;
	u8 flags = watched_flags(sink, ktracer_arch_syscall_nr(regs));
	struct ktracer_task_slot *slot;

	if (!flags || !ktracer_trigger_measures(&sink->trigger))
		return;
	ktracer_syscall_tracepoint_enter();
	slot = slot_of(sink, current);
	if (slot)
		swap(slot->watched_since, call.entered);
	call.origin = &origin;
	/* Some calls exit under the number of another, which need not be watched itself. */
	if (call.entered || flags & ENTERS)
		ktracer_trigger_test(sink, KTRACER_CONTEXT_TASK, &call);
	ktracer_syscall_tracepoint_leave();
}

const struct ktracer_tracepoint ktracer_trigger_syscall_tracepoints[] = {
	KTRACER_TRACEPOINT_AS("the trigger's exits", sys_exit, NONE, on_exit),
	KTRACER_TRACEPOINT_AS("the trigger's entries", sys_enter, NONE, on_enter),
	{}
};

/* This may run on another CPU while the task is being switched out, so it has a word of its own. */
static void on_waking(void *sink, struct task_struct *task)
{
	struct ktracer_task_slot *slot = slot_of(sink, task);

	if (slot)
		WRITE_ONCE(slot->watched_waking, ktracer_clock_read());
}

/*
 * The rule of the reports: a wait for a CPU begins at a preemption or a waking, or at the switch
 * out if the waking overtook that.
 */
static void on_switch(void *sink, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	struct ktracer_task_slot *from = slot_of(sink, prev), *to = slot_of(sink, next);
	struct ktracer_occurrence wait = { .task = next };

	if (from) {
		from->watched_since = ktracer_clock_read();
		from->was_preempted = preempt || task_is_running(prev);
	}
	if (!to)
		return;
	swap(to->watched_since, wait.entered);
	if (!wait.entered || !to->was_preempted)
		wait.entered = max(wait.entered, READ_ONCE(to->watched_waking));
	if (ktracer_sink_wants(sink, next))
		ktracer_trigger_test(sink, ktracer_context(), &wait);
}

static const struct ktracer_tracepoint runqueue_tracepoints[] = {
	KTRACER_TRACEPOINT_AS("the trigger's switches", sched_switch, NONE, on_switch),
	KTRACER_TRACEPOINT_AS("the trigger's wakings", sched_waking, NONE, on_waking),
	KTRACER_TRACEPOINT_AS("the trigger's new tasks", sched_wakeup_new, NONE, on_waking),
	{}
};

static void on_report(void *sink, enum error_detector detector, unsigned long id)
{
	ktracer_tracepoint_enter();
	ktracer_trigger_hit(sink, ktracer_context(), NULL);
	ktracer_tracepoint_leave();
}

static const struct ktracer_tracepoint warning_tracepoints[] = {
	KTRACER_TRACEPOINT_AS("trigger:warning", error_report_end, NONE, on_report),
	{}
};

static int on_die(struct notifier_block *notifier, unsigned long cause, void *data)
{
	struct oops_hook *self = container_of(notifier, struct oops_hook, notifier);
	const struct die_args *args = data;

	if (cause != DIE_OOPS)
		return NOTIFY_DONE;
	preempt_disable_notrace();
	ktracer_trigger_hit(self->hook.sink, ktracer_context(),
			    &(struct ktracer_origin){ instruction_pointer(args->regs),
						      args->regs });
	preempt_enable_notrace();
	return NOTIFY_DONE;
}

static int oops_attach(struct ktracer_hook *hook, struct ktracer_error *error)
{
	struct oops_hook *self = container_of(hook, struct oops_hook, hook);

	self->notifier.notifier_call = on_die;
	return register_die_notifier(&self->notifier);
}

static void oops_detach(struct ktracer_hook *hook)
{
	unregister_die_notifier(&container_of(hook, struct oops_hook, hook)->notifier);
}

static const struct ktracer_hook_ops oops_ops = {
	.size = sizeof(struct oops_hook),
	.attach = oops_attach,
	.detach = oops_detach,
};

int ktracer_plan_trigger(struct ktracer_plan *plan, const struct ktracer_item *item)
{
	const char *subject = ktracer_item_argument(item->body);

	if (!strcmp(subject, "runqueue"))
		return ktracer_plan_table(plan, ktracer_sched_tracepoints) ?:
			       ktracer_plan_table(plan, runqueue_tracepoints);
	if (!strcmp(subject, "warning"))
		return ktracer_plan_table(plan, warning_tracepoints);
	if (!strcmp(subject, "oops"))
		return PTR_ERR_OR_ZERO(ktracer_plan_add(plan, &oops_ops, item->body));
	if (!strcmp(subject, "mark")) {
		__set_bit(KTRACER_TYPE_mark, plan->triggers.bits);
		return 0;
	}
	return ktracer_refuse(plan->error, -EINVAL,
			      KTRACER_ITEM "expected runqueue, warning, oops or mark", item->text);
}
