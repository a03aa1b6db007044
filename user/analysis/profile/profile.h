/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the samples of a recording fell. Those of different counters are never added up. */
#ifndef ANALYSIS_PROFILE_PROFILE_H
#define ANALYSIS_PROFILE_PROFILE_H

#include "analysis/pass.h"
#include "analysis/stack_tree.h"
#include "event/counter.h"

#define PROFILE_COUNTERS_MAX 64

/**
 * struct profile_counter - the samples of one perf event
 * @id: which it is
 * @name: what to call it
 * @is_clock: whether it counts ns
 * @tree: the stacks that passed the filters, beneath their tasks' names, weighed by their periods
 */
struct profile_counter {
	struct counter id;
	struct counter_name name;
	bool is_clock;
	struct stack_tree tree;
};

/**
 * struct profile - all zero is an empty one
 * @counters: clocks first, and then in the order of their first samples
 * @count: how many
 */
struct profile {
	struct profile_counter *counters[PROFILE_COUNTERS_MAX];
	size_t count;
};

int profile_see(struct profile *profile, struct pass *pass, const struct event *event,
		struct error *error);
int profile_read(struct profile *profile, struct pass *pass, struct error *error);
void profile_release(struct profile *profile);

#endif
