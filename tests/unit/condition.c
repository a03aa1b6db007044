// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "base/condition.h"
#include "support/suite.h"

/* The condition in one spelling, or the error. */
static const char *reading_of(const char *text)
{
	static struct error error;
	struct condition condition;

	if (!condition_parse(&condition, text, &error))
		snprintf(error.text, sizeof(error.text), "%s|%s|%s|%llu", condition.subject,
			 condition_metric_name(&condition).text,
			 condition_comparison_name(&condition),
			 (unsigned long long)condition.limit);
	return error.text;
}

START_TEST(spellings_mean_the_same)
{
	static const char *const texts[] = {
		"syscall:read p99.9 <= 2ms",
		"syscall:read p99.9<=2ms",
		" syscall:read\tP99.90  <=  2  MS\r\n",
		"syscall:read.p99.9<=.002",
		"p99.9( syscall:read ) <= 2000us",
		"syscall:read p999 <= 2 msec",
		"syscall:read\u00a0p99.9 \u2264 2000\u202f\u00b5s",
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		ck_assert_str_eq(reading_of(texts[i]), "syscall:read|p99.9|<=|2000000");
}

START_TEST(metrics_comparisons_and_names)
{
	static const char *const cases[][2] = {
		{ "lost==0", "lost|count|==|0" },
		{ "sched:sched_switch = 10k", "sched:sched_switch|count|==|10000" },
		{ "syscall:* errors != 1,234,567", "syscall:*|errors|!=|1234567" },
		{ "runqueue p100 > 1ns", "runqueue|max|>|1" },
		{ "runqueue median >= 1s", "runqueue|p50|>=|1000000000" },
		{ "runqueue p99.9999 < 1ns", "runqueue|p99.9999|<|1" },
		{ "runqueue p0.5 < 1ns", "runqueue|p0.5|<|1" },
		{ "span:GET /a?b=c avg < 1us", "span:GET /a?b=c|mean|<|1000" },
		{ "span:max count sum < 1us", "span:max count|total|<|1000" },
		{ "call:operator<<(int) max<1us", "call:operator<<(int)|max|<|1000" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		ck_assert_str_eq(reading_of(cases[i][0]), cases[i][1]);
}

START_TEST(what_is_unclear_is_refused)
{
	static const char *const cases[][2] = {
		{ "", "needs one of" },
		{ "a max 2ms", "needs one of" },
		{ "a max << 2ms", "needs one of" },
		{ "a max <", "no limit" },
		{ "< 2ms", "what to measure" },
		{ "p99 < 2ms", "what to measure" },
		{ "max() < 2ms", "what to measure" },
		{ "a < 2ms", "after the name" },
		{ "a p101 < 2ms", "after the name" },
		{ "a p0 < 2ms", "after the name" },
		{ "a p99.99999 < 2ms", "after the name" },
		{ "a p99,9 < 2ms", "after the name" },
		{ "a max < 1,5ms", "not a time" },
		{ "a max < -1ms", "not a time" },
		{ "a count < 2ms", "not a count" },
		{ "a count < 1,5", "not a count" },
		{ "a errors < 1%", "not a count" },
		{ "a count < 99999999999999999999", "not a count" },
		{ "a max < 1ms && b max < 1ms", "one comparison" },
		{ "1ms < a max < 2ms", "one comparison" },
	};
	char long_text[CONDITION_SIZE + 1] = {};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		ck_assert_msg(strstr(reading_of(cases[i][0]), cases[i][1]), "%s", cases[i][0]);
	memset(long_text, 'a', CONDITION_SIZE);
	ck_assert_ptr_nonnull(strstr(reading_of(long_text), "longer than"));
}

int main(void)
{
	const struct TTest *tests[] = {
		spellings_mean_the_same,
		metrics_comparisons_and_names,
		what_is_unclear_is_refused,
	};

	return suite_run("condition", tests, ARRAY_SIZE(tests));
}
