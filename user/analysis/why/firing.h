/* SPDX-License-Identifier: GPL-2.0-only */
/* The firing of a trigger for which a recording was saved. */
#ifndef ANALYSIS_WHY_FIRING_H
#define ANALYSIS_WHY_FIRING_H

#include <ktracer/trigger.h>

#include "analysis/why/history.h"

/**
 * struct firing - all zero until it has been seen
 * @task: the task that it is about
 * @sequence: the place of its event in the timeline
 * @time: when it was
 * @duration: that of the call or the wait that caused it, or 0
 * @cpu: where it was
 * @context: in what context
 * @syscall: the call that the task was in, or NULL
 * @stack: where the task was, or NULL
 * @is_cut: whether events are missing within @duration
 * @condition: as it was typed; untrusted
 */
struct firing {
	struct task_history *task;
	uint64_t sequence;
	uint64_t time;
	uint64_t duration;
	uint32_t cpu;
	enum event_context context;
	const char *syscall;
	const struct stack_node *stack;
	bool is_cut;
	char condition[KTRACER_CONDITION_SIZE];
};

int firing_see(struct firing *firing, struct history *history, const struct event *event);

#endif
