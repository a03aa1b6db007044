// SPDX-License-Identifier: GPL-2.0-only
/* The "stack" event. */
#include <linux/module.h>
#include <linux/sched/task_stack.h>

#include "compat/unwind.h"
#include "event/sink.h"

static bool is_before_origin(unsigned long address, const struct ktracer_origin *origin)
{
	return address - origin->ip <= KTRACER_FTRACE_CALL_SIZE ||
	       within_module_core(address, THIS_MODULE);
}

/* Returns how many frames there are, and sets @is_cut if that is not all. */
static unsigned int stack_walk(u64 *frames, const struct ktracer_origin *origin, u32 *is_cut)
{
	unsigned int first = !!origin->ip, count = first;
	struct ktracer_unwind unwind;
	unsigned long address;

	frames[0] = origin->ip;
	ktracer_unwind_start(&unwind, current, origin->regs, origin->sp);
	while ((address = ktracer_unwind_next(&unwind)) && count < KTRACER_FRAMES_MAX)
		if (count > first || !is_before_origin(address, origin))
			frames[count++] = address;
	*is_cut = address || ktracer_unwind_failed(&unwind);
	return count;
}

/**
 * ktracer_stack_write() - record the stack of the event just written, if its task is a target
 * @sink: where to
 * @context: of that event
 * @origin: where it happened
 *
 * Context: Any context, with preemption disabled.
 */
void ktracer_stack_write(struct ktracer_sink *sink, u32 context,
			 const struct ktracer_origin *origin)
{
	struct ktracer_frames *frames =
		&raw_cpu_ptr(sink->scratch)->frames[ktracer_context_level(context)];
	struct ktracer_stack_event event = { .is_cut = true };
	struct kvec pieces[] = {
		{ &event.is_cut, sizeof(event) - sizeof(event.header) },
		{ frames->addresses },
	};

	/* What the unwinder calls can be traced, and gets no stack of its own. */
	if (frames->is_busy || !ktracer_sink_wants(sink, current))
		return;
	frames->is_busy = true;
	barrier();
	/* It finds modules through RCU. */
	if (rcu_is_watching())
		pieces[1].iov_len = stack_walk(frames->addresses, origin, &event.is_cut) *
				    sizeof(u64);
	event.frames = ktracer_data_loc(sizeof(event), pieces[1].iov_len);
	ktracer_sink_write(sink, context | KTRACER_TYPE_stack, pieces, ARRAY_SIZE(pieces));
	barrier();
	frames->is_busy = false;
}

/**
 * ktracer_stack_follow() - record the stack of a tracepoint's event, whose type asks for one
 * @sink: where to
 * @kind: the event's context and type
 *
 * Context: That of the event.
 */
void ktracer_stack_follow(struct ktracer_sink *sink, u32 kind)
{
	static const struct ktracer_origin here;
	u16 type = kind;

	if (type == KTRACER_TYPE_sys_enter &&
	    !(ktracer_syscall_flags(&sink->syscalls, ktracer_arch_syscall_abi(),
				    ktracer_arch_syscall_nr(task_pt_regs(current))) &
	      KTRACER_SYSCALL_STACK))
		return;
	ktracer_stack_write(sink, kind - type, &here);
}
