/* SPDX-License-Identifier: GPL-2.0-only */
/* The rules of check.c that follow tasks. */
#ifndef CHECK_RULES_H
#define CHECK_RULES_H

#include "check/check.h"
#include "timeline/task_map.h"

#define SWAPS_MAX 16

struct running;

/**
 * struct switch_rules - who runs where
 * @cpus: one for each stream
 * @count: how many
 * @swaps: findings that an exec would explain, as it swaps a thread's tid with its leader's
 * @swap_count: how many
 */
struct switch_rules {
	struct running *cpus;
	size_t count;
	struct {
		int32_t pid;
		struct finding finding;
	} swaps[SWAPS_MAX];
	size_t swap_count;
};

int switch_rules_init(struct switch_rules *rules, size_t streams);
void switch_rules_apply(struct switch_rules *rules, struct check *check, const struct event *event);
void switch_rules_forget(struct switch_rules *rules, size_t stream);
void switch_rules_forget_stopped(struct switch_rules *rules);
void switch_rules_finish(struct switch_rules *rules, struct check *check);

/**
 * struct pair_rules - what each task has entered and not yet left
 * @tasks: their states
 * @is_paired: for each type, whether the recording has shown that it holds both ends
 * @lacks_syscalls: whether a change of event list has left out that group
 * @lacks_irq: likewise
 */
struct pair_rules {
	struct task_map tasks;
	bool *is_paired;
	bool lacks_syscalls;
	bool lacks_irq;
};

int pair_rules_init(struct pair_rules *rules, size_t types);
int pair_rules_apply(struct pair_rules *rules, struct check *check, const struct event *event,
		     uint64_t last_gap);
void pair_rules_finish(struct pair_rules *rules);

#endif
