/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where a task's time went. While it slept until another task woke it, the time is taken to have
 * gone where that task's did, and so on; so each moment belongs to one part, and the parts add up.
 */
#ifndef ANALYSIS_WHY_CHAIN_H
#define ANALYSIS_WHY_CHAIN_H

#include "analysis/why/history.h"

#define CHAIN_DEPTH 64
#define CHAIN_STEPS 512
#define CHAIN_PIECES 512
#define CHAIN_PARTS 32
#define CHAIN_HOLDERS 16

/**
 * struct step - all the time that one task spent in one way, on behalf of one step before it
 * @parent: that step; NULL for the waiting task's own
 * @longest: the longest of those times, cut to the part that counts
 * @ns: their sum
 * @count: how many they are
 * @cause: an enum cause; unless it is CAUSE_TASK, the step is an end
 * @is_folded: whether it only waited for the same lock as its parent, and handed that on
 */
struct step {
	struct step *parent;
	struct segment longest;
	uint64_t ns;
	uint32_t count;
	uint8_t cause;
	bool is_folded;
};

/**
 * struct piece - one of a step's times
 * @task: whose
 * @waker: who ended it, or NULL
 * @from: its start
 * @to: its end
 * @step: the index of its step
 * @stream: as in its segment
 * @activity: an enum activity
 * @cause: an enum cause
 */
struct piece {
	const struct task_history *task;
	const struct task_history *waker;
	uint64_t from;
	uint64_t to;
	uint32_t step;
	uint32_t stream;
	uint8_t activity;
	uint8_t cause;
};

/* The time of all the ends with one task and cause. Without a task, it is the rest. */
struct part {
	const struct task_history *task;
	uint8_t cause;
	uint64_t ns;
};

struct holder {
	const struct task_history *task;
	uint64_t ns;
};

/**
 * struct chain - an explanation; what it points to lasts as long as the history
 * @from: the start of the time that it explains
 * @to: the end
 * @hops: from the waiting task to the end with most of the time; their parents are not valid
 * @hop_count: how many
 * @parts: the longest first
 * @part_count: how many
 * @holders: if the last hop was queued, who had its CPU, the longest first
 * @holder_count: how many
 * @idle_stream: likewise, the other CPU that idled longest meanwhile
 * @idle_ns: for how long; 0 if none did
 * @holder_stack: where the first holder usually was, or NULL
 * @pieces: the first that were met, going backwards
 * @piece_count: how many
 */
struct chain {
	uint64_t from;
	uint64_t to;
	struct step hops[CHAIN_DEPTH];
	size_t hop_count;
	struct part parts[CHAIN_PARTS];
	size_t part_count;
	struct holder holders[CHAIN_HOLDERS];
	size_t holder_count;
	size_t idle_stream;
	uint64_t idle_ns;
	const struct stack_node *holder_stack;
	struct piece pieces[CHAIN_PIECES];
	size_t piece_count;
};

void chain_follow(struct chain *chain, const struct history *history, struct task_history *task,
		  uint64_t last, uint64_t from, uint64_t to);
void chain_find_holders(struct chain *chain, const struct history *history, uint32_t step);
void chain_add_details(struct chain *chain, const struct history *history);
uint64_t chain_unheld_until(const struct history *history, const struct segment *queued,
			    uint64_t from, uint64_t to, enum cause *cause);
const char *chain_wait_function(const struct stack_node *stack);
bool chain_is_plumbing(const struct stack_function *function);
bool chain_is_lock(const struct segment *segment);

static inline const struct step *chain_end(const struct chain *chain)
{
	return &chain->hops[chain->hop_count - 1];
}

/* What to call a step for which its activity is not the word; else NULL. */
static inline const char *chain_verb(const struct step *step)
{
	if (step->cause == CAUSE_SUSPENDED)
		return "suspended with the machine";
	return step->cause == CAUSE_TIMER ? "asleep" : NULL;
}

#endif
