/* SPDX-License-Identifier: GPL-2.0-only */
/* Conditions, held against a recording. */
#ifndef ANALYSIS_COMPARE_BUDGETS_H
#define ANALYSIS_COMPARE_BUDGETS_H

#include "analysis/compare/unseen.h"
#include "analysis/latency/histogram.h"
#include "analysis/latency/statistics.h"
#include "base/condition.h"
#include "base/map.h"

/* From the best to the worst. */
enum verdict {
	VERDICT_HOLDS,
	VERDICT_UNDECIDED,
	VERDICT_FAILS,
};

/**
 * struct evidence - what is known of one row
 * @seen: its samples; at least one
 * @below: for a percentile, how many of them were shorter than the limit
 * @at: and how many were as long
 * @unseen: the most that may be missing
 * @longest: the most that each of those may have taken
 */
struct evidence {
	const struct histogram *seen;
	uint64_t below;
	uint64_t at;
	uint64_t unseen;
	uint64_t longest;
};

/**
 * enum ruling_kind - what a condition was held against
 * @RULING_ROW: a latency row
 * @RULING_EVENTS: all the events that it names
 * @RULING_LOST: the count of lost events
 * @RULING_UNSEEN: rows that its glob might have matched, had they not been lost
 */
enum ruling_kind {
	RULING_ROW,
	RULING_EVENTS,
	RULING_LOST,
	RULING_UNSEEN,
};

/**
 * struct ruling - on one condition and one thing that it matches
 * @key: tells it from others
 * @key.budget: the condition's place
 * @key.row: for RULING_ROW, that row; else NULL
 * @kind: what the thing is
 * @evidence: for RULING_ROW, what is known; for the others, only how much is unseen
 * @value: what was measured
 * @verdict: the outcome
 */
struct ruling {
	struct {
		size_t budget;
		const struct latency *row;
	} key;
	enum ruling_kind kind;
	struct evidence evidence;
	uint64_t value;
	enum verdict verdict;
};

/**
 * struct budget - one condition
 * @condition: what was asked
 * @glob: its subject, for @filter
 * @filter: what --event would make of that
 * @run: that filter at work
 * @is_of_types: whether the subject names types of event
 * @events: how many events it names
 * @are_probes: whether any of those was the hit of a probe
 */
struct budget {
	struct condition condition;
	char *glob;
	struct filter filter;
	struct filter_run run;
	bool is_of_types;
	uint64_t events;
	bool are_probes;
};

/**
 * struct budgets - all zero is an empty set; it must not move once it is read
 * @list: the conditions, as they were given
 * @count: how many
 * @rulings: once read, a struct ruling for each match: by condition, and then the worst first
 * @verdict: the worst of theirs
 * @statistics: the recording's
 * @unseen: what those may lack
 */
struct budgets {
	struct budget *list;
	size_t count;
	struct map rulings;
	enum verdict verdict;
	struct statistics statistics;
	struct unseen unseen;
};

int budgets_parse(struct budgets *budgets, char *const *texts, size_t count, struct error *error);
int budgets_read(struct budgets *budgets, struct pass *pass, struct error *error);
void budgets_release(struct budgets *budgets);

#endif
