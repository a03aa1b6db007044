// SPDX-License-Identifier: GPL-2.0-only
#include <float.h>

#include "base/units.h"
#include "read/pace.h"
#include "support/suite.h"

#define MS NSEC_PER_MSEC

static struct pace started_at(double speed)
{
	struct pace pace = { .speed = speed };

	ck_assert_uint_eq(pace_delay(&pace, 7000 * MS, 100 * MS), 0);
	return pace;
}

START_TEST(speed_divides_the_recorded_time)
{
	struct pace real = started_at(1), fast = started_at(4), slow = started_at(0.5);

	ck_assert_uint_eq(pace_delay(&real, 7200 * MS, 100 * MS), 200 * MS);
	ck_assert_uint_eq(pace_delay(&fast, 7200 * MS, 100 * MS), 50 * MS);
	ck_assert_uint_eq(pace_delay(&slow, 7200 * MS, 100 * MS), 400 * MS);
}

START_TEST(lateness_is_made_up)
{
	struct pace pace = started_at(1);

	ck_assert_uint_eq(pace_delay(&pace, 7010 * MS, 130 * MS), 0);
	ck_assert_uint_eq(pace_delay(&pace, 7050 * MS, 130 * MS), 20 * MS);
}

START_TEST(short_waits_are_saved_up)
{
	struct pace pace = started_at(1);

	ck_assert_uint_eq(pace_delay(&pace, 7001 * MS - 1, 100 * MS), 0);
	ck_assert_uint_eq(pace_delay(&pace, 7001 * MS, 100 * MS), MS);
}

START_TEST(extremes_do_not_wrap)
{
	struct pace pace = started_at(DBL_MIN);

	ck_assert_uint_eq(pace_delay(&pace, 6000 * MS, 100 * MS), 0);
	ck_assert_uint_eq(pace_delay(&pace, UINT64_MAX, 100 * MS), INT64_MAX);
}

int main(void)
{
	const struct TTest *tests[] = {
		speed_divides_the_recorded_time,
		lateness_is_made_up,
		short_waits_are_saved_up,
		extremes_do_not_wrap,
	};

	return suite_run("pace", tests, ARRAY_SIZE(tests));
}
