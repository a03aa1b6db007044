// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "capture/events/trigger.h"
#include "support/suite.h"

/* "EVENTS|WATCHES|MEASURE|SIDES|LIMIT", or the error. */
static const char *reading_of(const char *text)
{
	static struct error error;
	struct trigger trigger;

	if (!trigger_parse(&trigger, text, &error))
		snprintf(error.text, sizeof(error.text), "%s|%s|%u|%u|%lld", trigger.events,
			 trigger.watches ?: "", trigger.condition.measure, trigger.condition.sides,
			 trigger.condition.limit);
	return error.text;
}

START_TEST(conditions_are_read)
{
	static const char *const cases[][2] = {
		{ "syscall:fsync > 50ms", "syscall:fsync||1|4|50000000" },
		{ " syscall:fsync>50 ms\r\n", "syscall:fsync||1|4|50000000" },
		{ "syscall:fsync\u00a0duration \u2265 .05", "syscall:fsync||1|6|50000000" },
		{ "RunQueue > 10ms", "sched|trigger:runqueue|1|4|10000000" },
		{ "syscall:openat ret == -ENOSPC", "syscall:openat||2|2|-28" },
		{ "syscall:openat ret=enospc", "syscall:openat||2|2|-28" },
		{ "syscall:openat ret == \u221228", "syscall:openat||2|2|-28" },
		{ "syscalls ret<-1", "syscalls||2|1|-1" },
		{ "call:f ret != 010", "call:f||2|5|10" },
		{ "call:f ret == 0xffffffffffffffff", "call:f||2|2|-1" },
		{ "call:f ret == NULL", "call:f||2|2|0" },
		{ "call:f(a->b, c=$arg2)+stack > 1us", "call:f(a->b, c=$arg2)+stack||1|4|1000" },
		{ "kprobe:f(a->b)", "kprobe:f(a->b)||0|0|0" },
		{ "function:ext4_*", "kprobe:ext4_*||0|0|0" },
		{ "oom:mark_victim", "oom:mark_victim||0|0|0" },
		{ "WARN", "|trigger:warning,trigger:oops|0|0|0" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		ck_assert_str_eq(reading_of(cases[i][0]), cases[i][1]);
}

START_TEST(mistakes_are_named)
{
	static const char *const cases[][2] = {
		{ "", "does not say what to watch" },
		{ "fsync > 50ms", "does not say what to watch" },
		{ "syscall:fsync 50ms", "has no comparison" },
		{ "syscall:fsync >", "has no limit" },
		{ "syscall:fsync => 1ms", "needs just one of" },
		{ "syscall:fsync > 1ms < 2ms", "needs just one of" },
		{ "syscall:fsync p99 > 1ms", "cannot test 'p99'" },
		{ "syscall:openat == -2", "write ret before" },
		{ "syscall:openat < -1", "write ret before" },
		{ "syscall:openat ret == -ENOSPACE", "is no number" },
		{ "syscall:openat ret == 9223372036854775808", "is no number" },
		{ "syscall:read,syscall:write > 1s", "watch one item" },
		{ "runqueue", "needs a time" },
		{ "kprobe:f > 1ms", "have a duration" },
		{ "warning ret == 1", "have a duration" },
		{ "offcpu:5ms", "cannot be watched" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		ck_assert_msg(strstr(reading_of(cases[i][0]), cases[i][1]), "%s: %s", cases[i][0],
			      reading_of(cases[i][0]));
}

int main(void)
{
	const struct TTest *const tests[] = { conditions_are_read, mistakes_are_named };

	return suite_run("trigger", tests, ARRAY_SIZE(tests));
}
