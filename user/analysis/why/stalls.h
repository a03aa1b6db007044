/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's waits, grouped by their causes, with the most important first. */
#ifndef ANALYSIS_WHY_STALLS_H
#define ANALYSIS_WHY_STALLS_H

#include <ktracer/trigger.h>

#include "analysis/why/chain.h"

/* The waits that have one cause. */
struct stall {
	/* The task at the end of their chains, or that held its CPU, and what it did there. */
	struct {
		char name[TASK_NAME_SIZE]; /* without any number */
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
	double weight; /* the sum of their squares, so that long ones count for more */
	/* The one that shows most, and how much it shows. */
	struct chain *chain;
	enum purpose purpose;
	double merit;
};

/* The firing of the trigger for which a recording was saved; all zero until it has been seen. */
struct firing {
	struct task_history *task;
	uint64_t sequence;
	uint64_t time;
	uint64_t duration; /* of the call or the wait that caused it, or 0 */
	uint32_t cpu;
	enum event_context context;
	const char *syscall;
	const struct stack_node *stack;
	bool is_cut; /* events are missing within @duration */
	char condition[KTRACER_CONDITION_SIZE]; /* as it was typed; untrusted */
};

/* With @has_at, which the caller sets, only the waits at the time @at count. */
struct stalls {
	bool has_at;
	uint64_t at;
	struct history history;
	struct firing firing;
	uint64_t examined; /* the id of the latest segment that has been looked at */
	struct map groups; /* struct stall; after stalls_find(), the most important first */
	struct chain *scratch;
	uint64_t across_gaps; /* the waits that were left out because events are missing in them */
};

int stalls_find(struct stalls *stalls, struct pass *pass, struct error *error);
uint64_t stalls_least(const struct stalls *stalls);
void stalls_release(struct stalls *stalls);

#endif
