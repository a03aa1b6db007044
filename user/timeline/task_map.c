// SPDX-License-Identifier: GPL-2.0-only
#include <stddef.h>
#include <stdlib.h>

#include "timeline/task_map.h"

struct task_map_entry {
	uint64_t serial;
	UT_hash_handle hh;
	max_align_t state[];
};

static struct task_map_entry *entry_of(void *state)
{
	return state - offsetof(struct task_map_entry, state);
}

/* Returns a task's state, or NULL if it has none. */
void *task_map_find(struct task_map *map, const struct task *task)
{
	struct task_map_entry **cached = &map->cache[task->serial % TASK_MAP_CACHE_SIZE], *entry;

	if (*cached && (*cached)->serial == task->serial)
		return (*cached)->state;
	HASH_FIND(hh, map->entries, &task->serial, sizeof(task->serial), entry);
	if (!entry)
		return NULL;
	*cached = entry;
	return entry->state;
}

/* Returns a task's state, which starts as zeros and never moves; NULL if memory has run out. */
void *task_map_get(struct task_map *map, const struct task *task)
{
	void *state = task_map_find(map, task);
	struct task_map_entry *entry;

	if (state)
		return state;
	entry = calloc(1, sizeof(*entry) + map->size);
	if (!entry)
		return NULL;
	entry->serial = task->serial;
	HASH_ADD(hh, map->entries, serial, sizeof(entry->serial), entry);
	if (entry->hh.tbl)
		return entry->state;
	free(entry);
	return NULL;
}

/* Frees a state of @map. */
void task_map_remove(struct task_map *map, void *state)
{
	struct task_map_entry *entry = entry_of(state);

	map->cache[entry->serial % TASK_MAP_CACHE_SIZE] = NULL;
	HASH_DEL(map->entries, entry);
	free(entry);
}

/* Returns the state after @state, or the first if that is NULL; NULL after the last. */
void *task_map_next(const struct task_map *map, void *state)
{
	struct task_map_entry *entry = state ? entry_of(state)->hh.next : map->entries;

	return entry ? entry->state : NULL;
}

/* Frees every state, and leaves @map empty. */
void task_map_release(struct task_map *map)
{
	struct task_map_entry *entry = map->entries, *next;

	HASH_CLEAR(hh, map->entries);
	for (; entry; entry = next) {
		next = entry->hh.next;
		free(entry);
	}
	memset(map->cache, 0, sizeof(map->cache));
}
