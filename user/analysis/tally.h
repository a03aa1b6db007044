/* SPDX-License-Identifier: GPL-2.0-only */
/* The rows of a report, each found by the bytes of a key. */
#ifndef ANALYSIS_TALLY_H
#define ANALYSIS_TALLY_H

#include <stddef.h>
#include <stdint.h>

struct tally_entry;

/**
 * struct tally - all zero but for the sizes is an empty one
 * @key_size: of the key that each row starts with; its padding must be zero
 * @row_size: of a row, with its key
 * @entries: by key
 * @rows: in the order of their making, or of tally_sort()
 * @count: how many
 * @capacity: how many @rows can hold
 */
struct tally {
	size_t key_size;
	size_t row_size;
	struct tally_entry *entries;
	void **rows;
	size_t count;
	size_t capacity;
};

/* An empty tally of rows whose first member is called "key". */
#define TALLY_OF(type) \
	((struct tally){ .key_size = sizeof(((type *)0)->key), .row_size = sizeof(type) })

/* For the comparisons of tally_sort(). */
static inline int tally_rising(uint64_t left, uint64_t right)
{
	return (left > right) - (left < right);
}

void *tally_find(const struct tally *tally, const void *key);
void *tally_get(struct tally *tally, const void *key);
void tally_sort(struct tally *tally, int (*compare)(const void *left, const void *right));
void tally_release(struct tally *tally);

#endif
