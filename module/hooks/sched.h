/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_HOOKS_SCHED_H
#define KTRACER_HOOKS_SCHED_H

#include <linux/sched.h>

/* As the kernel's own event has it: one bit for each letter, and the next for a preemption. */
static __always_inline u32 ktracer_switch_state(bool preempt, unsigned int state,
						const struct task_struct *task)
{
	static_assert(TASK_REPORT_MAX == 256);

	if (preempt)
		return TASK_REPORT_MAX;
	if (likely(state <= TASK_UNINTERRUPTIBLE && !task->exit_state))
		return state;
	return BIT(__task_state_index(state, task->exit_state)) >> 1;
}

#endif
