// SPDX-License-Identifier: GPL-2.0-only
/* The timeline on a source that is not the module's: a big-endian kernel's own sched_switch. */
#include <stdlib.h>

#include "support/suite.h"
#include "timeline/timeline.h"

#define QUOTE(...) #__VA_ARGS__
#define PRINT(...) QUOTE(__VA_ARGS__)
#define STATES __print_flags(REC->prev_state, "|", { 2, "D" }, { 128, "K" }, { 512, "P" })

static const char format[] = "name: sched_switch\nID: 258\nformat:\n"
			     "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
			     "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
			     "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
			     "\tfield:char prev_comm[4];\toffset:8;\tsize:4;\tsigned:1;\n"
			     "\tfield:pid_t prev_pid;\toffset:12;\tsize:4;\tsigned:1;\n"
			     "\tfield:long prev_state;\toffset:16;\tsize:4;\tsigned:1;\n"
			     "\tfield:char next_comm[4];\toffset:20;\tsize:4;\tsigned:1;\n"
			     "\tfield:pid_t next_pid;\toffset:24;\tsize:4;\tsigned:1;\n\n"
			     "print fmt: " PRINT("%s", REC->prev_state ? STATES : "R") "\n";

/* clang-format off */
static const unsigned char events[][28] = {
	{ 1, 2, 0, 0,  0, 0, 0, 7,  'o', 'n', 'e', 0,  0, 0, 0, 7,  0, 0, 4, 0,
	  't', 'w', 'o', 0,  0, 0, 1, 0 },
	{ 1, 2, 0, 0,  0, 0, 1, 0,  't', 'w', 'o', 0,  0, 0, 1, 0,  0, 0, 0, 130,
	  'o', 'n', 'e', 0,  0, 0, 0, 7 },
};

/* clang-format on */

static size_t delivered;

static int memory_open(struct source *source, const char *path, struct error *error)
{
	source->name = "memory";
	source->streams = calloc(1, sizeof(*source->streams));
	source->stream_count = 1;
	tep_set_file_bigendian(source->tep, TEP_BIG_ENDIAN);
	return tep_parse_event(source->tep, format, strlen(format), "sched");
}

static int memory_read(struct source *source, size_t stream, struct block *block,
		       struct error *error)
{
	if (delivered == ARRAY_SIZE(events))
		return 0;
	*block = (struct block){ BLOCK_EVENT, events[delivered], sizeof(*events),
				 100 + 50 * delivered, false };
	delivered++;
	return 1;
}

static void memory_close(struct source *source)
{
}

static const struct source_ops memory_source = {
	.open = memory_open,
	.read = memory_read,
	.close = memory_close,
};

START_TEST(layout_byte_order_and_states_come_from_the_format)
{
	const struct event *event;
	struct timeline *timeline;
	struct source *source;
	struct error error;

	ck_assert_int_eq(source_open_as(&source, &memory_source, NULL, &error), 0);
	ck_assert_int_eq(timeline_open(&timeline, source, &error), 0);

	ck_assert_int_eq(timeline_next(timeline, &event, &error), 1);
	ck_assert_int_eq(event->type->kind, EVENT_SWITCH);
	ck_assert_uint_eq(event->time, 100);
	ck_assert_str_eq(task_name(event->task), "one");
	ck_assert_str_eq(event->prev.state, "R+");
	ck_assert_int_eq(event->subject->tid, 256);

	ck_assert_int_eq(timeline_next(timeline, &event, &error), 1);
	ck_assert_str_eq(task_name(event->task), "two");
	ck_assert_str_eq(event->prev.state, "D|K");
	ck_assert_uint_eq(event->duration, 50);

	ck_assert_int_eq(timeline_next(timeline, &event, &error), 0);
	ck_assert_int_eq(timeline_next(timeline, &event, &error), 0);
	timeline_close(timeline);
	source_close(source);
}

int main(void)
{
	const struct TTest *tests[] = {
		layout_byte_order_and_states_come_from_the_format,
	};

	return suite_run("whole_events", tests, ARRAY_SIZE(tests));
}
