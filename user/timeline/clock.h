/* SPDX-License-Identifier: GPL-2.0-only */
/* Raw times to CLOCK_MONOTONIC, by the rules of <ktracer/clock.h>. */
#ifndef TIMELINE_CLOCK_H
#define TIMELINE_CLOCK_H

#include <stdint.h>

#include <ktracer/clock.h>

#include "base/error.h"

struct clock {
	const struct ktracer_clock_point *points; /* by rising cycles */
	size_t count;
	/* The span between two points that was last used. */
	uint64_t from; /* in cycles */
	uint64_t length; /* likewise; 0 if there is no such span */
	uint64_t base; /* its first time */
	uint64_t rate; /* ns per cycle, in fixed point */
	uint64_t limit; /* its last time */
};

int clock_init(struct clock *clock, const struct ktracer_clock_point *points, size_t count,
	       struct error *error);
int clock_convert(struct clock *clock, uint64_t raw, uint64_t *ns);

#endif
