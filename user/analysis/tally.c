// SPDX-License-Identifier: GPL-2.0-only
#define HASH_NONFATAL_OOM 1
#include <stdint.h>
#include <uthash.h>

#include "analysis/tally.h"

struct tally_entry {
	UT_hash_handle hh;
	size_t index;
	uint64_t row[];
};

struct order {
	int (*compare)(const void *left, const void *right);
};

static struct tally_entry *entry_of(void *row)
{
	return (void *)((char *)row - offsetof(struct tally_entry, row));
}

/* Returns the row with this key, or NULL. */
void *tally_find(const struct tally *tally, const void *key)
{
	struct tally_entry *entry;

	HASH_FIND(hh, tally->entries, key, tally->key_size, entry);
	return entry ? entry->row : NULL;
}

/* Returns the row with this key, which is zero but for that if it is new; NULL without memory. */
void *tally_get(struct tally *tally, const void *key)
{
	void *row = tally_find(tally, key);
	struct tally_entry *entry;

	if (row)
		return row;
	if (tally->count == tally->capacity) {
		size_t capacity = 2 * tally->capacity + 16;
		void **rows = reallocarray(tally->rows, capacity, sizeof(*rows));

		if (!rows)
			return NULL;
		tally->rows = rows;
		tally->capacity = capacity;
	}
	entry = calloc(1, sizeof(*entry) + tally->row_size);
	if (!entry)
		return NULL;
	entry->index = tally->count;
	memcpy(entry->row, key, tally->key_size);
	HASH_ADD_KEYPTR(hh, tally->entries, entry->row, tally->key_size, entry);
	if (!entry->hh.tbl) {
		free(entry);
		return NULL;
	}
	tally->rows[tally->count++] = entry->row;
	return entry->row;
}

static int compare_rows(const void *left, const void *right, void *data)
{
	void *a = *(void *const *)left, *b = *(void *const *)right;
	const struct order *order = data;

	return order->compare(a, b) ?: (entry_of(a)->index < entry_of(b)->index ? -1 : 1);
}

/* @compare takes two rows. Those that it finds equal keep the order of their making. */
void tally_sort(struct tally *tally, int (*compare)(const void *left, const void *right))
{
	struct order order = { compare };

	if (tally->count)
		qsort_r(tally->rows, tally->count, sizeof(*tally->rows), compare_rows, &order);
}

void tally_release(struct tally *tally)
{
	HASH_CLEAR(hh, tally->entries);
	while (tally->count)
		free(entry_of(tally->rows[--tally->count]));
	free(tally->rows);
}
