/* SPDX-License-Identifier: GPL-2.0-only */
/* ftrace has no event for a wait, but it can take a task's stack as that is switched out. */
#ifndef ANALYSIS_PROFILE_SWITCH_WAITS_H
#define ANALYSIS_PROFILE_SWITCH_WAITS_H

#include "analysis/pass.h"
#include "timeline/task_map.h"

/**
 * struct switch_waits - all zero is none
 * @tasks: the latest wait of each task
 * @ended: the latest to end, with the stack, the task and the @wait that an EVENT_OFFCPU has
 * @waker: what that points to
 */
struct switch_waits {
	struct task_map tasks;
	struct event ended;
	struct task waker;
};

int switch_waits_see(struct switch_waits *waits, const struct pass *pass,
		     const struct event *event);
void switch_waits_release(struct switch_waits *waits);

#endif
