// SPDX-License-Identifier: GPL-2.0-only
#include "support/suite.h"
#include "timeline/clock.h"

/* Each point's own rate differs from the slope to its neighbours, as under NTP. */
static const struct ktracer_clock_point points[] = {
	{ .cycles = 10000, .ns = 1000, .mult = 1 << 23, .shift = 24 },
	{ .cycles = 13000, .ns = 2000, .mult = 1 << 23, .shift = 24 },
	{ .cycles = 14000, .ns = 5000, .mult = 1 << 22, .shift = 24 },
};

static struct clock calibration;
static struct error error;

static uint64_t convert(uint64_t raw)
{
	uint64_t ns;

	ck_assert_int_eq(clock_convert(&calibration, raw, &ns), 0);
	return ns;
}

START_TEST(times_between_points_are_interpolated)
{
	ck_assert_int_eq(clock_init(&calibration, points, 3, &error), 0);
	ck_assert_uint_eq(convert(13500), 3500);
	ck_assert_uint_eq(convert(11500), 1500);
	ck_assert_uint_eq(convert(13000), 2000);
	ck_assert_uint_eq(convert(10000), 1000);
}

START_TEST(times_outside_take_the_rate_of_the_nearest_point)
{
	ck_assert_int_eq(clock_init(&calibration, points, 3, &error), 0);
	ck_assert_uint_eq(convert(18000), 6000);
	ck_assert_uint_eq(convert(9000), 500);
	ck_assert_uint_eq(convert(1), 0);
}

START_TEST(a_span_of_hours_loses_no_precision)
{
	static const struct ktracer_clock_point apart[] = {
		{ .cycles = 0, .ns = 0 },
		{ .cycles = 3 * 36000000000000, .ns = 36000000000000 },
	};

	ck_assert_int_eq(clock_init(&calibration, apart, 2, &error), 0);
	ck_assert_uint_eq(convert(3 * 35999999999999), 35999999999999);
}

START_TEST(only_cycles_need_a_calibration)
{
	uint64_t ns;

	ck_assert_int_eq(clock_init(&calibration, NULL, 0, &error), 0);
	ck_assert_uint_eq(convert(KTRACER_TIME_NS | 42), 42);
	ck_assert_int_eq(clock_convert(&calibration, 42, &ns), -ENODATA);
}

/* The clock stopped at 2990, but the point before the sleep was put at 3000. */
START_TEST(time_stands_where_a_suspend_made_a_point_fall)
{
	static const struct ktracer_clock_point slept[] = {
		{ .cycles = 1000, .ns = 1000, .mult = 1 },
		{ .cycles = 3000, .ns = 3000, .mult = 1 },
		{ .cycles = 9000, .ns = 2990, .mult = 1 },
	};

	ck_assert_int_eq(clock_init(&calibration, slept, 3, &error), 0);
	for (uint64_t raw = 1; raw < 10000; raw++)
		ck_assert_uint_eq(convert(raw), raw < 2990 ? raw : raw < 9000 ? 2990 : raw - 6010);
	ck_assert_int_eq(clock_init(&calibration, slept + 1, 2, &error), 0);
	ck_assert_uint_eq(convert(2999), 2990);
}

START_TEST(a_fall_that_no_suspend_explains_is_refused)
{
	static const struct ktracer_clock_point far[] = { { .cycles = 1, .ns = 1 << 30 },
							  { .cycles = 2 } };
	static const struct ktracer_clock_point past_two[] = {
		{ .cycles = 1, .ns = 50 },
		{ .cycles = 2, .ns = 60 },
		{ .cycles = 3, .ns = 49 },
	};

	ck_assert_int_eq(clock_init(&calibration, far, 2, &error), -EBADMSG);
	ck_assert_int_eq(clock_init(&calibration, past_two, 3, &error), -EBADMSG);
}

START_TEST(impossible_points_are_refused)
{
	static const struct ktracer_clock_point twice[] = { { .cycles = 5 }, { .cycles = 5 } };
	static const struct ktracer_clock_point shifted = { .shift = 200 };

	ck_assert_int_eq(clock_init(&calibration, twice, 2, &error), -EBADMSG);
	ck_assert_int_eq(clock_init(&calibration, &shifted, 1, &error), -EBADMSG);
}

int main(void)
{
	const struct TTest *tests[] = {
		times_between_points_are_interpolated,
		times_outside_take_the_rate_of_the_nearest_point,
		a_span_of_hours_loses_no_precision,
		only_cycles_need_a_calibration,
		time_stands_where_a_suspend_made_a_point_fall,
		a_fall_that_no_suspend_explains_is_refused,
		impossible_points_are_refused,
	};

	return suite_run("clock", tests, ARRAY_SIZE(tests));
}
