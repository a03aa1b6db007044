// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>

#include "analysis/latency/latencies.h"
#include "support/suite.h"

#define SAMPLES 20000

static void add(struct histogram *histogram, uint64_t start, uint64_t duration)
{
	ck_assert_int_eq(histogram_add(histogram, &(struct sample){ start, duration, .tid = 1 }),
			 0);
}

static int compare(const void *left, const void *right)
{
	return cmp_int(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Spread evenly over the @bits lowest powers of two. */
static uint64_t draw(unsigned short seed[3], unsigned int bits)
{
	uint64_t random = (uint64_t)jrand48(seed) << 32 ^ (uint32_t)jrand48(seed);

	return random >> (63 - nrand48(seed) % bits);
}

START_TEST(every_percentile_is_within_a_hundredth)
{
	static uint64_t exact[SAMPLES];
	unsigned short seed[3] = { 1, 2, 3 };

	for (unsigned int bits = 8; bits <= 64; bits += 14) {
		struct histogram whole = {}, half = {};

		for (size_t i = 0; i < SAMPLES; i++) {
			exact[i] = draw(seed, bits);
			add(i % 2 ? &whole : &half, i, exact[i]);
		}
		ck_assert_int_eq(histogram_merge(&whole, &half), 0);
		qsort(exact, SAMPLES, sizeof(*exact), compare);
		for (size_t thousandths = 1; thousandths <= 1000; thousandths++) {
			uint64_t right = exact[SAMPLES / 1000 * thousandths - 1];
			uint64_t ours = histogram_percentile(&whole, thousandths / 10.0);

			ck_assert_uint_le(ours > right ? ours - right : right - ours, right / 100);
		}
		ck_assert_uint_eq(histogram_percentile(&whole, 100), exact[SAMPLES - 1]);
		histogram_release(&whole);
		histogram_release(&half);
	}
}

START_TEST(one_outlier_in_a_thousand_is_beyond_p999)
{
	struct histogram histogram = {};

	ck_assert_uint_eq(histogram_percentile(&histogram, 50), 0);
	for (size_t i = 0; i < 1000; i++)
		add(&histogram, i, i == 700 ? 1000000 : 10);
	ck_assert_uint_eq(histogram_percentile(&histogram, 99.9), 10);
	ck_assert_uint_eq(histogram_percentile(&histogram, 99.91), 1000000);
	ck_assert_uint_eq(histogram.worst.start, 700);
	ck_assert_uint_eq(histogram.total, 1009990);
	ck_assert_uint_eq(histogram.bucket_count, 2);
	histogram_release(&histogram);
}

START_TEST(extremes_do_not_wrap)
{
	struct histogram histogram = {};

	add(&histogram, 0, UINT64_MAX);
	add(&histogram, 0, UINT64_MAX);
	add(&histogram, 0, 0);
	ck_assert_uint_eq(histogram.total, UINT64_MAX);
	ck_assert_uint_eq(histogram_bucket(&histogram, 0).high, 0);
	ck_assert_uint_eq(histogram_bucket(&histogram, 1).high, UINT64_MAX);
	histogram_release(&histogram);
}

START_TEST(endless_names_share_a_row)
{
	const struct sample sample = { .duration = 1 };
	struct latencies latencies = {};
	char name[16];
	int err = 0;

	for (int i = 0; i < LATENCY_NAMES_MAX + 5; i++) {
		snprintf(name, sizeof(name), "%d", i);
		err |= latencies_add(&latencies, LATENCY_SPAN, name, &sample);
	}
	ck_assert_int_eq(err, 0);
	ck_assert_uint_eq(latencies.count, LATENCY_NAMES_MAX + 1);
	ck_assert_uint_eq(latencies_find(&latencies, LATENCY_SPAN, LATENCY_OTHERS)->histogram.count,
			  5);
	latencies_release(&latencies);
}

int main(void)
{
	const struct TTest *tests[] = {
		every_percentile_is_within_a_hundredth,
		one_outlier_in_a_thousand_is_beyond_p999,
		extremes_do_not_wrap,
		endless_names_share_a_row,
	};

	return suite_run("histogram", tests, ARRAY_SIZE(tests));
}
