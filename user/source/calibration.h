/* SPDX-License-Identifier: GPL-2.0-only */
/* The order that the points of a calibration must have. */
#ifndef SOURCE_CALIBRATION_H
#define SOURCE_CALIBRATION_H

#include <stdbool.h>
#include <stddef.h>

#include <ktracer/clock.h>

#include "base/units.h"

/* A fall is microseconds, unless a hypervisor took the CPU away at that moment. */
#define CALIBRATION_FALL_MAX (100 * NSEC_PER_MSEC)

/*
 * Whether @next may follow the first @count of @points.
 *
 * Older modules wrote a point just after CLOCK_MONOTONIC had stopped for a suspend, as if it still
 * ran. The point of the resume then falls a little behind that one, but behind no other.
 */
static inline bool calibration_continues(const struct ktracer_clock_point *points, size_t count,
					 const struct ktracer_clock_point *next)
{
	if (!count)
		return true;
	return next->cycles > points[count - 1].cycles &&
	       next->ns + CALIBRATION_FALL_MAX >= points[count - 1].ns &&
	       (count == 1 || next->ns >= points[count - 2].ns);
}

#endif
