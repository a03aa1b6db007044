/* SPDX-License-Identifier: GPL-2.0-only */
/* What an analysis keeps about each task: a map by serial, with a cache in front. */
#ifndef TIMELINE_TASK_MAP_H
#define TIMELINE_TASK_MAP_H

#include "timeline/task.h"

#define TASK_MAP_CACHE_SIZE 256

/* All zero but for the size of a value is an empty one. */
struct task_map {
	size_t size;
	struct map values;
	struct task_map_slot {
		uint64_t serial;
		void *value;
	} cache[TASK_MAP_CACHE_SIZE];
};

static inline void *task_map_find(struct task_map *map, const struct task *task)
{
	struct task_map_slot *slot = &map->cache[task->serial % TASK_MAP_CACHE_SIZE];

	if (unlikely(!slot->value || slot->serial != task->serial)) {
		slot->serial = task->serial;
		slot->value = map_find(&map->values, &task->serial, sizeof(task->serial));
	}
	return slot->value;
}

static inline void *task_map_get(struct task_map *map, const struct task *task)
{
	return task_map_find(map, task) ?:
		       map_get(&map->values, &task->serial, sizeof(task->serial), map->size);
}

static inline void task_map_remove(struct task_map *map, void *value)
{
	uint64_t serial;

	memcpy(&serial, map_key(value), sizeof(serial));
	map->cache[serial % TASK_MAP_CACHE_SIZE].value = NULL;
	map_remove(&map->values, value);
}

#endif
