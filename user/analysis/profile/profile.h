/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the samples of a recording fell. Those of different counters are never added up. */
#ifndef ANALYSIS_PROFILE_PROFILE_H
#define ANALYSIS_PROFILE_PROFILE_H

#include "analysis/pass.h"
#include "analysis/stack_tree.h"
#include "event/counter.h"

#define PROFILE_COUNTERS_MAX 64

/* The samples of one perf event. */
struct profile_counter {
	struct counter id;
	struct counter_name name;
	bool is_clock; /* it counts ns */
	struct stack_tree tree; /* beneath their tasks' names, weighed by their periods */
};

/* All zero is an empty one. Clocks come first, and the rest in the order of their first samples. */
struct profile {
	struct profile_counter *counters[PROFILE_COUNTERS_MAX];
	size_t count;
};

int profile_see(struct profile *profile, struct pass *pass, const struct event *event,
		struct error *error);
int profile_read(struct profile *profile, struct pass *pass, struct error *error);
void profile_release(struct profile *profile);

#endif
