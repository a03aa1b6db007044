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

/* What is known of one row. */
struct evidence {
	const struct histogram *seen; /* its samples; at least one */
	uint64_t below; /* for a percentile, how many of them were shorter than the limit */
	uint64_t at; /* how many were exactly as long */
	uint64_t unseen; /* the most that may be missing */
	uint64_t longest; /* the most that each of those may have taken */
};

/* What a condition was held against. */
enum ruling_kind {
	RULING_ROW, /* a latency row */
	RULING_EVENTS, /* all the events that it names */
	RULING_LOST, /* the count of lost events */
	RULING_UNSEEN, /* rows that its glob might have matched, had they not been lost */
};

/* The outcome for one condition and one thing that it matches. */
struct ruling {
	struct {
		size_t budget; /* the condition's index */
		const struct latency *row; /* for RULING_ROW, that row; else NULL */
	} key;
	enum ruling_kind kind;
	struct evidence evidence; /* but for RULING_ROW, only how much is unseen */
	uint64_t value; /* what was measured */
	enum verdict verdict;
};

struct budget {
	struct condition condition;
	char *glob; /* for a count, the condition's subject */
	struct filter filter; /* what --event would make of @glob */
	struct filter_run run;
	bool is_of_types; /* whether the subject names types of event */
	uint64_t events; /* how many events it names */
	bool are_probes; /* whether any of those was the hit of a probe */
};

/* All zero is an empty set. It must not move once it is read. */
struct budgets {
	struct budget *list;
	size_t count;
	struct map rulings; /* struct ruling; once read, by condition and then the worst first */
	enum verdict verdict; /* the worst of all */
	struct statistics statistics;
	struct unseen unseen;
};

int budgets_parse(struct budgets *budgets, char *const *texts, size_t count, struct error *error);
int budgets_read(struct budgets *budgets, struct pass *pass, struct error *error);
void budgets_release(struct budgets *budgets);

#endif
