/* SPDX-License-Identifier: GPL-2.0-only */
/* Raw times to CLOCK_MONOTONIC, by the rules of <ktracer/clock.h>. */
#ifndef TIMELINE_CLOCK_H
#define TIMELINE_CLOCK_H

#include <stdint.h>

#include <ktracer/clock.h>

#include "base/error.h"

/**
 * struct clock - a calibration
 * @points: by rising cycles
 * @count: how many
 * @from: the first cycle count of the span that was last used
 * @length: the cycles in that span; 0 if there is none
 * @base: the time at @from
 * @rate: the span's ns per cycle, in fixed point
 * @limit: the latest time in the span
 */
struct clock {
	const struct ktracer_clock_point *points;
	size_t count;
	uint64_t from;
	uint64_t length;
	uint64_t base;
	uint64_t rate;
	uint64_t limit;
};

int clock_init(struct clock *clock, const struct ktracer_clock_point *points, size_t count,
	       struct error *error);
int clock_convert(struct clock *clock, uint64_t raw, uint64_t *ns);

#endif
