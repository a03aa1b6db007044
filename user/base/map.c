// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "base/compiler.h"
#include "base/map.h"

/* Most keys are a few words long, and uthash's own functions go by bytes. */
static unsigned int hash_of(const char *key, size_t size)
{
	uint64_t hash = size, word;

	for (; size >= sizeof(word); size -= sizeof(word), key += sizeof(word)) {
		memcpy(&word, key, sizeof(word));
		hash = (hash ^ hash >> 32 ^ word) * 0x9e3779b97f4a7c15;
	}
	for (word = 0; size; size--)
		word = word << 8 | (unsigned char)*key++;
	hash = (hash ^ hash >> 32 ^ word) * 0x9e3779b97f4a7c15;
	return (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 >> 32;
}

#define HASH_FUNCTION(key, size, hash) ((hash) = hash_of(key, size))
/* A table that cannot grow leaves the new entry out, in place of ending the program. */
#define HASH_NONFATAL_OOM 1
#include <uthash.h>

struct map_entry {
	UT_hash_handle hh;
	uint64_t value[];
};

static struct map_entry *entry_of(const void *value)
{
	return container_of(value, struct map_entry, value);
}

void *map_find(const struct map *map, const void *key, size_t key_size)
{
	struct map_entry *entry;

	HASH_FIND(hh, map->entries, key, key_size, entry);
	return entry ? entry->value : NULL;
}

/* The key is copied to byte @key_at of a value of @size bytes. */
static void *add(struct map *map, const void *key, size_t key_size, size_t key_at, size_t size)
{
	struct map_entry *entry = calloc(1, sizeof(*entry) + size);

	if (!entry)
		return NULL;
	key = memcpy((char *)entry->value + key_at, key, key_size);
	HASH_ADD_KEYPTR(hh, map->entries, key, key_size, entry);
	if (!entry->hh.tbl) {
		free(entry);
		return NULL;
	}
	map->count++;
	return entry->value;
}

void *map_get(struct map *map, const void *key, size_t key_size, size_t size)
{
	return map_find(map, key, key_size) ?: add(map, key, key_size, size, size + key_size + 1);
}

void *map_get_keyed(struct map *map, const void *key, size_t key_size, size_t size)
{
	return map_find(map, key, key_size) ?: add(map, key, key_size, 0, size);
}

const void *map_key(const void *value)
{
	return entry_of(value)->hh.key;
}

void *map_next(const struct map *map, const void *value)
{
	struct map_entry *entry = value ? entry_of(value)->hh.next : map->entries;

	return entry ? entry->value : NULL;
}

void map_sort(struct map *map, int (*compare)(const void *left, const void *right))
{
#define compare_entries(left, right) compare((left)->value, (right)->value)
	HASH_SORT(map->entries, compare_entries);
}

void map_remove(struct map *map, void *value)
{
	struct map_entry *entry = entry_of(value);

	HASH_DEL(map->entries, entry);
	free(entry);
	map->count--;
}

void map_release(struct map *map)
{
	struct map_entry *entry = map->entries, *next;

	HASH_CLEAR(hh, map->entries);
	for (; entry; entry = next) {
		next = entry->hh.next;
		free(entry);
	}
	map->count = 0;
}
