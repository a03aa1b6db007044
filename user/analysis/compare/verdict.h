/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether a condition holds of some samples, whatever those that are missing were. */
#ifndef ANALYSIS_COMPARE_VERDICT_H
#define ANALYSIS_COMPARE_VERDICT_H

#include "analysis/latency/histogram.h"
#include "base/condition.h"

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

uint64_t verdict_value(const struct condition *condition, const struct evidence *evidence);
enum verdict verdict_of(const struct condition *condition, const struct evidence *evidence);
enum verdict verdict_of_count(const struct condition *condition, uint64_t seen, uint64_t unseen);
enum verdict verdict_of_unseen(const struct condition *condition, uint64_t unseen,
			       uint64_t longest);

#endif
