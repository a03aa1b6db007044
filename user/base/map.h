/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Values by the bytes of a key, whose padding must be zero. A value starts as zeros and never
 * moves. The map keeps them in the order of their making, until it is sorted.
 */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

/* All zero is an empty one. */
struct map {
	struct map_entry *entries;
	size_t count;
};

void *map_find(const struct map *map, const void *key, size_t key_size);
/* Finds a value, or makes one of @size bytes. Returns NULL for want of memory. */
void *map_get(struct map *map, const void *key, size_t key_size, size_t size);
/* Returns the map's own copy of a value's key, which is followed by a NUL. */
const void *map_key(const void *value);
/* Returns the value after @value, or the first if that is NULL; NULL after the last. */
void *map_next(const struct map *map, const void *value);
/* Values that compare equal keep their order. */
void map_sort(struct map *map, int (*compare)(const void *left, const void *right));
/* These two free the values, but not what those point to. */
void map_remove(struct map *map, void *value);
void map_release(struct map *map);

void *map_get_keyed(struct map *map, const void *key, size_t key_size, size_t size);

/* Like map_get() for a row of @type, whose first member is called "key" and is filled in. */
#define map_get_row(map, type, wanted) \
	((type *)map_get_keyed(map, wanted, sizeof(((type *)0)->key), sizeof(type)))

/* Declares @value. The body may remove that one, and no other. */
#define map_for_each(type, value, map)                                 \
	for (typeof(type) *value, *value##_next = map_next(map, NULL); \
	     (value = value##_next) && (value##_next = map_next(map, value), 1);)

#endif
