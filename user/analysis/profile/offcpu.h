/* SPDX-License-Identifier: GPL-2.0-only */
/* Where tasks waited, and who ended their waits. */
#ifndef ANALYSIS_PROFILE_OFFCPU_H
#define ANALYSIS_PROFILE_OFFCPU_H

#include "analysis/profile/open_waits.h"
#include "analysis/profile/switch_waits.h"
#include "analysis/stack_tree.h"
#include "analysis/tally.h"

/**
 * struct offcpu_waker - the waits of tasks of one name that one waker ended
 * @key: tells them from others
 * @key.woken: that name
 * @key.comm: the waker's, in task context; an interrupt owes nothing to the task that it came upon
 * @key.tid: likewise; else 0
 * @key.context: the waker's
 * @count: how many
 * @total: their durations
 */
struct offcpu_waker {
	struct {
		char woken[24];
		char comm[24];
		int32_t tid;
		enum event_context context;
	} key;
	uint64_t count;
	uint64_t total;
};

/**
 * struct offcpu - the waits that pass the filters
 * @tree: their stacks, beneath their tasks' names and weighed in ns; it includes the open ones
 * @wakers: rows of struct offcpu_waker, by falling total
 * @preempted: the ns of those that began with a preemption
 * @open: those that had not ended
 * @switches: those of a recording by trace-cmd
 */
struct offcpu {
	struct stack_tree tree;
	struct tally wakers;
	uint64_t preempted;
	struct open_waits open;
	struct switch_waits switches;
};

/* The steps of offcpu_read(), for those who read the recording themselves: 0 or -ENOMEM. */
int offcpu_init(struct offcpu *offcpu, struct pass *pass);
int offcpu_see(struct offcpu *offcpu, struct pass *pass, const struct event *event);
int offcpu_finish(struct offcpu *offcpu, struct pass *pass);

int offcpu_read(struct offcpu *offcpu, struct pass *pass, struct error *error);
void offcpu_release(struct offcpu *offcpu);

#endif
