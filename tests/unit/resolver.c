// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "capture/stacks/resolver.h"
#include "source/formats.h"
#include "support/recording.h"
#include "support/suite.h"

#define SECRET 0xa5
#define COPY_RECORDS 100

static struct resolver resolver;

static struct tep_handle *load_formats(void)
{
	struct tep_handle *tep = tep_alloc();
	struct error error;
	size_t size;
	char *text;
	FILE *file = open_memstream(&text, &size);

	recording_write_formats(file);
	fclose(file);
	ck_assert_int_eq(formats_parse(tep, text, &error), 0);
	free(text);
	return tep;
}

START_TEST(no_byte_of_a_copied_stack_stays)
{
	union ktracer_record records[COPY_RECORDS + 1] = {};
	struct ktr_records event = { records, ARRAY_SIZE(records) };
	const uint32_t location = COPY_RECORDS * KTRACER_EXTENSION_PAYLOAD << 16 | 32;
	struct tep_handle *tep = load_formats();
	const struct event_type *type;
	struct type_table types = {};
	struct error error;

	ck_assert_int_eq(type_table_init(&types, tep, &error), 0);
	records->header.type = tep_find_event_by_name(tep, "ktracer", "stack")->id;
	type = type_table_find(&types, records->header.type);
	memcpy((char *)records + type->roles[ROLE_USER_MEMORY].offset, &location, sizeof(location));
	for (size_t i = 1; i < event.count; i++)
		memset(records[i].extension.payload, i > 1 ? SECRET : 0, KTRACER_EXTENSION_PAYLOAD);
	resolver_init(&resolver, &types, resolver.frames);
	ck_assert_int_eq(resolver_rewrite(&resolver, &event), 0);
	ck_assert_ptr_null(memchr(event.records, SECRET, event.count * KTRACER_RECORD_SIZE));
	type_table_release(&types);
	tep_free(tep);
}

static uint64_t offset_at(const struct mappings *mappings, int32_t tid, uint64_t time)
{
	const struct change *map = mappings_find(mappings, tid, time, 0x1800);

	return map ? map->offset : 0;
}

static void map(struct mappings *mappings, uint64_t time, uint64_t offset)
{
	mappings_add(mappings, 1,
		     &(struct change){ .time = time,
				       .start = 0x1000,
				       .end = 0x2000,
				       .offset = offset });
}

START_TEST(a_thread_shares_later_mappings_but_a_child_does_not)
{
	struct mappings mappings = {};

	map(&mappings, 30, 2);
	map(&mappings, 10, 1);
	mappings_add(&mappings, 2, &(struct change){ .time = 20, .kind = CHANGE_FORK, .other = 1 });
	mappings_add(&mappings, 2, &(struct change){ .time = 50, .kind = CHANGE_RESET });
	mappings_add(&mappings, 3,
		     &(struct change){ .time = 20, .kind = CHANGE_THREAD, .other = 1 });
	ck_assert_uint_eq(offset_at(&mappings, 2, 40), 1);
	ck_assert_uint_eq(offset_at(&mappings, 3, 40), 2);
	ck_assert_uint_eq(offset_at(&mappings, 2, 60), 0);
	mappings_release(&mappings);
}

START_TEST(a_gap_spoils_all_older_mappings)
{
	struct mappings mappings = {};

	map(&mappings, 10, 1);
	mappings_add_gap(&mappings, 20, 30);
	map(&mappings, 50, 2);
	ck_assert_uint_eq(offset_at(&mappings, 1, 15), 1);
	ck_assert_uint_eq(offset_at(&mappings, 1, 40), 0);
	ck_assert_uint_eq(offset_at(&mappings, 1, 60), 2);
	mappings_release(&mappings);
}

START_TEST(a_long_wait_forgets_old_mappings_and_not_new_ones)
{
	/* No real task has this number. */
	const int32_t tid = INT32_MAX;
	struct change change = { .start = 0x1000, .end = 0x2000 };
	struct mappings mappings = {};

	for (change.time = 1; change.time <= 5000000; change.time++) {
		change.offset = change.time;
		mappings_add(&mappings, tid, &change);
		mappings_age(&mappings, change.time);
	}
	ck_assert_uint_eq(offset_at(&mappings, tid, 10), 0);
	ck_assert_uint_eq(offset_at(&mappings, tid, 4600000), 4600000);
	ck_assert_uint_eq(offset_at(&mappings, tid, 5000000), 5000000);
	mappings_release(&mappings);
}

int main(void)
{
	const struct TTest *const tests[] = {
		no_byte_of_a_copied_stack_stays,
		a_thread_shares_later_mappings_but_a_child_does_not,
		a_gap_spoils_all_older_mappings,
		a_long_wait_forgets_old_mappings_and_not_new_ones,
	};

	return suite_run("resolver", tests, ARRAY_SIZE(tests));
}
