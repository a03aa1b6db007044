/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording as one series of events, in order of time. Each CPU's events keep their own order,
 * and ties go to the lower CPU. Memory follows the number of CPUs and live tasks, not of events.
 */
#ifndef TIMELINE_TIMELINE_H
#define TIMELINE_TIMELINE_H

#include "timeline/states.h"

/* Counts that every view of a recording shares. */
struct timeline_totals {
	uint64_t events; /* events so far, but for losses */
	uint64_t lost; /* events lost so far */
	uint64_t lost_by_cause[LOST_CAUSES]; /* the same, by enum ktracer_lost_cause */
	/* The losses whose size is not known; if there are any, @lost is only the least. */
	uint64_t uncounted;
	uint64_t first; /* the time of the first event, or 0 */
	uint64_t last; /* that of the latest */
	uint64_t overwritten; /* events lost before the streams start; known from the outset */
	/* From when no CPU lacks events for that reason; known from the outset. */
	uint64_t covered_from;
	/*
	 * When the first CPU's events end for good, or UINT64_MAX; it can fall as the timeline is
	 * read, but is final before any later event is given.
	 */
	uint64_t covered_to;
};

/* Whether all CPUs are covered at @time. */
static inline bool timeline_covers(const struct timeline_totals *totals, uint64_t time)
{
	return time >= totals->covered_from && time <= totals->covered_to;
}

/* The end of the time that all CPUs cover, so far. It is empty if this is before its start. */
static inline uint64_t timeline_covered_end(const struct timeline_totals *totals)
{
	return totals->covered_to < totals->last ? totals->covered_to : totals->last;
}

/* What to write before the number of events lost. */
static inline const char *timeline_lost_bound(const struct timeline_totals *totals)
{
	return totals->uncounted ? "at least " : "";
}

#define COVER_TEXT_SIZE 96

struct timeline;

int timeline_describe_cover(const struct timeline_totals *totals, char text[COVER_TEXT_SIZE]);
int timeline_open(struct timeline **result, struct source *source, struct error *error);
int timeline_next(struct timeline *timeline, const struct event **result, struct error *error);
int timeline_save(struct timeline *timeline, FILE *out, uint64_t *time, struct error *error);
const struct timeline_totals *timeline_totals(const struct timeline *timeline);
const struct type_table *timeline_types(const struct timeline *timeline);
const struct hotplug *timeline_hotplug(const struct timeline *timeline);
const struct states *timeline_states(const struct timeline *timeline);
void timeline_expect_switches(struct timeline *timeline);
bool timeline_is_in_gap(const struct timeline *timeline, size_t stream);
bool timeline_has_gap(const struct timeline *timeline);
bool timeline_is_unbroken(const struct timeline *timeline, const struct moment *start);
const struct map *timeline_tasks(const struct timeline *timeline);
const struct task *timeline_find_task(const struct timeline *timeline, int32_t tid);
void timeline_close(struct timeline *timeline);

#endif
