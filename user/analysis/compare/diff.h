/* SPDX-License-Identifier: GPL-2.0-only */
/* What changed between two recordings. */
#ifndef ANALYSIS_COMPARE_DIFF_H
#define ANALYSIS_COMPARE_DIFF_H

#include "analysis/latency/statistics.h"
#include "analysis/profile/offcpu.h"
#include "analysis/profile/profile.h"

/* Below this many samples, chance alone moves a function's time by a fifth. */
#define DIFF_FEW_STACKS 30

enum diff_when {
	DIFF_BEFORE,
	DIFF_AFTER,
	DIFF_SIDES
};

enum diff_part {
	DIFF_LATENCIES,
	DIFF_TASKS,
	DIFF_PROFILE,
	DIFF_OFFCPU,
	DIFF_PARTS
};

/* One recording. */
struct diff_side {
	struct pass pass;
	bool is_open; /* whether @pass needs closing */
	uint64_t length; /* the ns that it covers */
	struct statistics statistics;
	struct profile profile;
	struct offcpu offcpu;
};

/* One row, task or function in both recordings. */
struct change {
	struct {
		const struct stack_node *name; /* one of the diff's names, in untrusted bytes */
		uint64_t state; /* for DIFF_TASKS, an enum thread_state */
	} key;
	uint64_t ns[DIFF_SIDES];
	/* The samples, waits or threads behind @ns; 0 where it is absent. */
	uint64_t counts[DIFF_SIDES];
	/* For DIFF_LATENCIES, the samples; NULL where it is absent. */
	const struct histogram *histograms[DIFF_SIDES];
	uint64_t weight; /* how large the change is, in ns */
};

/* It must not move. */
struct diff {
	struct diff_side sides[DIFF_SIDES];
	struct stack_tree names; /* a tree one frame deep, which keeps each name once */
	/* Struct change by falling weight, for the parts that both recordings have. */
	struct map changes[DIFF_PARTS];
};

int diff_read(struct diff *diff, const char *const paths[DIFF_SIDES], const struct filter *filter,
	      struct error *error);
const struct stack_tree *diff_tree(const struct diff_side *side, enum diff_part part);
bool diff_side_has(const struct diff_side *side, enum diff_part part);
uint64_t diff_scaled(const struct diff *diff, uint64_t before);
uint64_t diff_excess(const struct diff *diff, const uint64_t ns[DIFF_SIDES]);
void diff_release(struct diff *diff);

static inline bool diff_has(const struct diff *diff, enum diff_part part)
{
	return diff_side_has(&diff->sides[DIFF_BEFORE], part) &&
	       diff_side_has(&diff->sides[DIFF_AFTER], part);
}

static inline const char *change_name(const struct change *change)
{
	return change->key.name->function->name;
}

#endif
