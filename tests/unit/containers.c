// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "base/array.h"
#include "base/map.h"
#include "support/suite.h"

#define MANY 5000

struct row {
	uint32_t key;
	uint32_t rank;
};

static struct row *get(struct map *map, uint32_t key)
{
	struct row *row = map_get_row(map, struct row, &key);

	ck_assert_ptr_nonnull(row);
	return row;
}

static int compare_ranks(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return cmp_int(a->rank, b->rank);
}

START_TEST(an_array_keeps_its_items_and_appends_zeros)
{
	struct row *rows = NULL;
	size_t count = 0;

	for (uint32_t i = 0; i < MANY; i++) {
		struct row *row = array_append(rows, count);

		ck_assert(row == &rows[i] && !row->key && !row->rank);
		row->key = i;
	}
	ck_assert_uint_eq(count, MANY);
	for (uint32_t i = 0; i < MANY; i++)
		ck_assert_uint_eq(rows[i].key, i);
	free(rows);
}

START_TEST(an_empty_array_is_allocated_and_survives_an_overflow)
{
	uint64_t *items = NULL, *before;

	ck_assert_int_eq(array_reserve(items, 0), 0);
	ck_assert_ptr_nonnull(items);
	before = items;
	ck_assert_int_eq(array_reserve(items, SIZE_MAX / sizeof(*items) + 2), -ENOMEM);
	ck_assert_ptr_eq(items, before);
	free(items);
}

START_TEST(a_value_starts_as_zeros_and_never_moves)
{
	struct map map = {};
	struct row *first = get(&map, 0);

	for (uint32_t key = 0; key < MANY; key++) {
		struct row *row = get(&map, key);

		ck_assert(row->key == key && !row->rank);
		row->rank = key + 1;
	}
	ck_assert_uint_eq(map.count, MANY);
	ck_assert_ptr_eq(get(&map, 0), first);
	for (uint32_t key = 0; key < MANY; key++)
		ck_assert_uint_eq(get(&map, key)->rank, key + 1);
	map_release(&map);
	ck_assert_uint_eq(map.count, 0);
	ck_assert_ptr_null(map_next(&map, NULL));
}

START_TEST(keys_are_copied_and_differ_by_their_length)
{
	char text[] = "a key of more than two words";
	struct map map = {};

	for (size_t size = 0; size < sizeof(text); size++) {
		ck_assert_ptr_null(map_find(&map, text, size));
		ck_assert_ptr_nonnull(map_get(&map, text, size, sizeof(int)));
	}
	*text = 'A';
	ck_assert_ptr_null(map_find(&map, text, 5));
	ck_assert_str_eq(map_key(map_find(&map, "a key", 5)), "a key");
	map_release(&map);
}

START_TEST(a_walk_may_remove_its_own_value)
{
	struct map map = {};
	uint32_t next = 0;

	for (uint32_t key = 0; key < MANY; key++)
		get(&map, key);
	map_for_each(struct row, row, &map) {
		ck_assert_uint_eq(row->key, next++);
		if (row->key % 2 == 0)
			map_remove(&map, row);
	}
	ck_assert_uint_eq(next, MANY);
	ck_assert_uint_eq(map.count, MANY / 2);
	for (uint32_t key = 0; key < MANY; key++)
		ck_assert_int_eq(!!map_find(&map, &key, sizeof(key)), key % 2);
	map_release(&map);
}

START_TEST(equal_values_keep_their_order_in_a_sort)
{
	static const uint32_t sorted[] = { 0, 3, 6, 1, 4, 2, 5 };
	struct map map = {};
	size_t i = 0;

	for (uint32_t key = 0; key < ARRAY_SIZE(sorted); key++)
		get(&map, key)->rank = key % 3;
	map_sort(&map, compare_ranks);
	map_for_each(const struct row, row, &map)
		ck_assert_uint_eq(row->key, sorted[i++]);
	ck_assert_uint_eq(i, ARRAY_SIZE(sorted));
	map_release(&map);
}

int main(void)
{
	const struct TTest *tests[] = {
		an_array_keeps_its_items_and_appends_zeros,
		an_empty_array_is_allocated_and_survives_an_overflow,
		a_value_starts_as_zeros_and_never_moves,
		keys_are_copied_and_differ_by_their_length,
		a_walk_may_remove_its_own_value,
		equal_values_keep_their_order_in_a_sort,
	};

	return suite_run("containers", tests, ARRAY_SIZE(tests));
}
