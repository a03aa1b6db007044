// SPDX-License-Identifier: GPL-2.0-only
/*
 * The true value lies between what it would be if the missing samples were all as short as can be,
 * or none, and if they were all as long. A condition is decided if that whole range agrees on it.
 */
#include <sys/param.h>

#include "analysis/compare/verdict.h"

static enum side side_of(const struct condition *condition, unsigned __int128 value)
{
	return condition_side(condition, MIN(value, UINT64_MAX));
}

static enum verdict decide(const struct condition *condition, enum side least, enum side most)
{
	const unsigned int possible = 2 * most - least;

	if (!(possible & condition->sides))
		return VERDICT_FAILS;
	return possible & ~condition->sides ? VERDICT_UNDECIDED : VERDICT_HOLDS;
}

/* Which of @count samples is the percentile, from the shortest. */
static unsigned __int128 rank_of(const struct condition *condition, unsigned __int128 count)
{
	return (count * condition->share + CONDITION_WHOLE - 1) / CONDITION_WHOLE;
}

/* Where the percentile would lie if @more samples were added, each of @ns. */
static enum side percentile_side(const struct condition *condition, const struct evidence *evidence,
				 unsigned __int128 more, uint64_t ns)
{
	const unsigned __int128 rank = rank_of(condition, evidence->seen->count + more);

	if (rank <= evidence->below + (ns < condition->limit ? more : 0))
		return SIDE_BELOW;
	if (rank <= evidence->below + evidence->at + (ns <= condition->limit ? more : 0))
		return SIDE_AT;
	return SIDE_ABOVE;
}

/* The histogram's estimate is kept to the side of the limit on which the samples really are. */
static uint64_t percentile_value(const struct condition *condition, const struct evidence *evidence)
{
	const struct histogram *seen = evidence->seen;
	const uint64_t estimate = histogram_at_rank(seen, rank_of(condition, seen->count));
	const enum side side = percentile_side(condition, evidence, 0, 0);

	if (side == SIDE_AT)
		return condition->limit;
	return side == SIDE_BELOW ? MIN(estimate, condition->limit - 1) :
				    MAX(estimate, condition->limit + 1);
}

/* What the condition measures, of the samples that were seen. */
uint64_t verdict_value(const struct condition *condition, const struct evidence *evidence)
{
	const struct histogram *seen = evidence->seen;

	switch (condition->metric) {
	case METRIC_COUNT:
		return seen->count;
	case METRIC_ERRORS:
		return seen->errors;
	case METRIC_PERCENTILE:
		return percentile_value(condition, evidence);
	case METRIC_MAX:
		return seen->worst.duration;
	case METRIC_MEAN:
		return seen->total / seen->count;
	default:
		return seen->total;
	}
}

enum verdict verdict_of_count(const struct condition *condition, uint64_t seen, uint64_t unseen)
{
	return decide(condition, side_of(condition, seen),
		      side_of(condition, (unsigned __int128)seen + unseen));
}

enum verdict verdict_of(const struct condition *condition, const struct evidence *evidence)
{
	const struct histogram *seen = evidence->seen;
	const unsigned __int128 more = evidence->unseen, count = seen->count + more;
	const unsigned __int128 total = seen->total + more * evidence->longest;
	const uint64_t value = verdict_value(condition, evidence);
	const enum side side = side_of(condition, value);

	if (!more)
		return decide(condition, side, side);
	switch (condition->metric) {
	case METRIC_PERCENTILE:
		return decide(condition, percentile_side(condition, evidence, more, 0),
			      percentile_side(condition, evidence, more, evidence->longest));
	case METRIC_MAX:
		return decide(condition, side, side_of(condition, MAX(value, evidence->longest)));
	case METRIC_MEAN:
		return decide(condition, side_of(condition, seen->total / count),
			      side_of(condition, MAX(value, total / count)));
	case METRIC_TOTAL:
		return decide(condition, side, side_of(condition, total));
	default:
		return verdict_of_count(condition, value, evidence->unseen);
	}
}

/* For a row that may be missing altogether. It never fails, as there may be no such row. */
enum verdict verdict_of_unseen(const struct condition *condition, uint64_t unseen, uint64_t longest)
{
	unsigned __int128 most = condition_is_of_time(condition) ? longest : unseen;

	if (!unseen)
		return VERDICT_HOLDS;
	if (condition->metric == METRIC_TOTAL)
		most *= unseen;
	return MIN(decide(condition, side_of(condition, condition->metric == METRIC_COUNT),
			  side_of(condition, most)),
		   VERDICT_UNDECIDED);
}
