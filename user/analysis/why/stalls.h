/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's waits, grouped by their causes, with the most important first. */
#ifndef ANALYSIS_WHY_STALLS_H
#define ANALYSIS_WHY_STALLS_H

#include "analysis/why/chain.h"
#include "analysis/why/firing.h"

/**
 * struct stall - the waits that have one cause
 * @key: what tells it from the others
 * @key.name: the task at the end of their chains, or that held its CPU, without any number
 * @key.syscall: what that task was in, or NULL
 * @key.source: the interrupt that woke it, or NULL
 * @key.cause: an enum cause
 * @key.is_idle: whether the waits are idleness
 * @sorts: by enum purpose
 * @sorts.count: how many waits
 * @sorts.total: their sum
 * @sorts.worst: the longest
 * @weight: how much they matter: the sum of their squares, so that long ones count for more
 * @chain: that of the one that shows most
 * @purpose: its purpose
 * @merit: how much it shows
 */
struct stall {
	struct {
		char name[24];
		const char *syscall;
		const char *source;
		uint32_t cause;
		uint32_t is_idle;
	} key;
	struct {
		uint64_t count;
		uint64_t total;
		uint64_t worst;
	} sorts[PURPOSES];
	double weight;
	struct chain *chain;
	enum purpose purpose;
	double merit;
};

/**
 * struct stalls - zero at first, but for what the user asks for
 * @has_at: whether only the waits at one time count
 * @at: that time
 * @history: the past
 * @firing: that of the trigger, if the recording was saved for one
 * @examined: the id of the latest segment that has been looked at
 * @groups: struct stall; after stalls_find(), the most important first
 * @scratch: the chain being made
 * @across_gaps: the waits that were left out because events are missing in them
 */
struct stalls {
	bool has_at;
	uint64_t at;
	struct history history;
	struct firing firing;
	uint64_t examined;
	struct tally groups;
	struct chain *scratch;
	uint64_t across_gaps;
};

int stalls_find(struct stalls *stalls, struct pass *pass, struct error *error);
uint64_t stalls_least(const struct stalls *stalls);
void stalls_release(struct stalls *stalls);

#endif
