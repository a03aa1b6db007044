// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "source/calibration.h"
#include "timeline/clock.h"

/* Rounding the rate to this many binary places costs under 1 ns in a day at 3 GHz. */
#define RATE_SHIFT 48

#define TIME_MAX (KTRACER_TIME_NS - 1)

static uint64_t saturate(__uint128_t value)
{
	return value > TIME_MAX ? TIME_MAX : value;
}

static uint64_t own_rate(const struct ktracer_clock_point *point)
{
	return saturate(((__uint128_t)point->mult << RATE_SHIFT) >> point->shift);
}

static uint64_t scale(uint64_t cycles, uint64_t rate)
{
	return saturate(((__uint128_t)cycles * rate + (1ULL << (RATE_SHIFT - 1))) >> RATE_SHIFT);
}

/* The @points, of which there may be none, must outlive the clock. Returns 0 or -EBADMSG. */
int clock_init(struct clock *clock, const struct ktracer_clock_point *points, size_t count,
	       struct error *error)
{
	for (size_t i = 0; i < count; i++) {
		const struct ktracer_clock_point *point = &points[i];

		if (point->shift >= 64 || point->cycles > TIME_MAX || point->ns > TIME_MAX ||
		    !calibration_continues(points, i, point))
			return error_set(error, -EBADMSG,
					 "clock: calibration point %zu is damaged or out of order",
					 i);
	}
	*clock = (struct clock){ .points = points, .count = count };
	return 0;
}

/* The time of a point; or where CLOCK_MONOTONIC had stopped, if the next point falls behind it. */
static uint64_t time_of(const struct clock *clock, size_t index)
{
	return MIN(clock->points[index].ns, clock->points[MIN(index + 1, clock->count - 1)].ns);
}

static void find_span(struct clock *clock, uint64_t cycles)
{
	size_t low = 0, high = clock->count;
	const struct ktracer_clock_point *point;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (clock->points[middle].cycles <= cycles)
			low = middle;
		else
			high = middle;
	}
	point = &clock->points[low];
	clock->from = point->cycles;
	clock->base = time_of(clock, low);
	if (high == clock->count) {
		clock->length = KTRACER_TIME_NS - point->cycles;
		clock->rate = own_rate(point);
		clock->limit = TIME_MAX;
	} else {
		__uint128_t elapsed = point[1].ns - clock->base;

		clock->length = point[1].cycles - point->cycles;
		clock->rate = saturate((elapsed << RATE_SHIFT) / clock->length);
		clock->limit = time_of(clock, high);
	}
}

/* Returns 0, or -ENODATA for a cycle count when there is no calibration. */
int clock_convert(struct clock *clock, uint64_t raw, uint64_t *ns)
{
	const struct ktracer_clock_point *first = clock->points;

	if (raw & KTRACER_TIME_NS) {
		*ns = raw & ~KTRACER_TIME_NS;
		return 0;
	}
	if (unlikely(raw - clock->from >= clock->length)) {
		if (!clock->count)
			return -ENODATA;
		if (raw < first->cycles) {
			uint64_t before = scale(first->cycles - raw, own_rate(first));

			*ns = MIN(before < first->ns ? first->ns - before : 0, time_of(clock, 0));
			return 0;
		}
		find_span(clock, raw);
	}
	*ns = clock->base + scale(raw - clock->from, clock->rate);
	*ns = MIN(*ns, clock->limit);
	return 0;
}
