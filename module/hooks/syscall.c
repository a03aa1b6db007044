// SPDX-License-Identifier: GPL-2.0-only
/* "syscalls" and "syscall:NAME". */
#include <trace/events/syscalls.h>

#include "hooks/tracepoint.h"

static __always_inline u8 syscall_flags(const struct ktracer_sink *sink,
					enum ktracer_syscall_abi abi, int nr)
{
	return READ_ONCE(sink->syscalls.flags[abi][ktracer_syscall_slot(nr)]);
}

/* Sets the current task's note, and returns what it was. */
static bool swap_note(struct ktracer_sink *sink, bool noted)
{
	struct ktracer_task_slot *slot = ktracer_tasks_find(&sink->tasks, current->pid);

	if (!slot)
		return true;
	swap(slot->noted, noted);
	return noted;
}

static __always_inline void write_enter(struct ktracer_sink *sink, const struct pt_regs *regs,
					int nr, enum ktracer_syscall_abi abi)
{
	struct ktracer_sys_enter_event *event;
	struct ktracer_writer writer;
	u8 flags = syscall_flags(sink, abi, nr);

	if (!(flags & KTRACER_SYSCALL_ENTER))
		return;
	if (unlikely(flags & KTRACER_SYSCALL_NOTE))
		swap_note(sink, true);

	ktracer_tracepoint_enter();
	if (ktracer_begin(&writer, sink, KTRACER_CONTEXT_TASK | KTRACER_TYPE_sys_enter, event)) {
		event->nr = nr;
		event->abi = abi;
		ktracer_field(event, args[0]) = ktracer_arch_syscall_arg(regs, abi, 0);
		ktracer_field(event, args[1]) = ktracer_arch_syscall_arg(regs, abi, 1);
		ktracer_field(event, args[2]) = ktracer_arch_syscall_arg(regs, abi, 2);
		ktracer_field(event, args[3]) = ktracer_arch_syscall_arg(regs, abi, 3);
		ktracer_field(event, args[4]) = ktracer_arch_syscall_arg(regs, abi, 4);
		ktracer_field(event, args[5]) = ktracer_arch_syscall_arg(regs, abi, 5);
		ktracer_field(event, path) = 0;
		ktracer_field(event, data) = 0;
		ktracer_end(&writer, event);
	}
	ktracer_tracepoint_leave();
}

static void on_enter(void *sink, struct pt_regs *regs, long nr)
{
	if (!ktracer_sink_wants(sink, current))
		return;
	if (likely(ktracer_arch_syscall_abi() == KTRACER_ABI_NATIVE))
		write_enter(sink, regs, nr, KTRACER_ABI_NATIVE);
	else
		write_enter(sink, regs, nr, KTRACER_ABI_COMPAT);
}

static void on_exit(void *data, struct pt_regs *regs, long ret)
{
	enum ktracer_syscall_abi abi = ktracer_arch_syscall_abi();
	int nr = ktracer_arch_syscall_nr(regs);
	struct ktracer_sys_exit_event *event;
	struct ktracer_sink *sink = data;
	struct ktracer_writer writer;
	u8 flags;

	if (!ktracer_sink_wants(sink, current))
		return;
	flags = syscall_flags(sink, abi, nr);
	if (unlikely(flags & (KTRACER_SYSCALL_NOTE | KTRACER_SYSCALL_EXIT_NOTED)) &&
	    swap_note(sink, false))
		flags |= KTRACER_SYSCALL_EXIT;
	if (!(flags & KTRACER_SYSCALL_EXIT))
		return;

	ktracer_tracepoint_enter();
	if (ktracer_begin(&writer, sink, KTRACER_CONTEXT_TASK | KTRACER_TYPE_sys_exit, event)) {
		event->nr = nr;
		event->abi = abi;
		event->ret = ret;
		ktracer_field(event, path) = 0;
		ktracer_field(event, data) = 0;
		ktracer_end(&writer, event);
	}
	ktracer_tracepoint_leave();
}

/* Exit comes first, so that no entry goes without its exit. */
static const struct ktracer_tracepoint syscall_tracepoints[] = {
	KTRACER_TRACEPOINT(raw_syscalls, sys_exit, on_exit),
	KTRACER_TRACEPOINT(raw_syscalls, sys_enter, on_enter),
	{}
};

int ktracer_plan_syscalls(struct ktracer_plan *plan, const char *item)
{
	if (!strcmp(item, "syscalls"))
		ktracer_syscalls_select_all(&plan->syscalls);
	else if (!strstarts(item, "syscall:"))
		return ktracer_plan_tracepoints(plan, item);
	else if (!ktracer_syscalls_select(&plan->syscalls, ktracer_item_argument(item)))
		return ktracer_refuse(plan->error, -ENOENT,
				      KTRACER_ITEM "this kernel has no such syscall", item);
	return ktracer_plan_table(plan, syscall_tracepoints);
}
