/* SPDX-License-Identifier: GPL-2.0-only */
/* What an analysis keeps about each task. */
#ifndef TIMELINE_TASK_MAP_H
#define TIMELINE_TASK_MAP_H

#include "timeline/task.h"

#define TASK_MAP_CACHE_SIZE 256

struct task_map_entry;

/**
 * struct task_map - states of one size, by task; all zero but for @size is an empty one
 * @size: of a state
 * @entries: by serial, in the order of their making
 * @cache: those lately used, by the low bits of their serials
 */
struct task_map {
	size_t size;
	struct task_map_entry *entries;
	struct task_map_entry *cache[TASK_MAP_CACHE_SIZE];
};

void *task_map_find(struct task_map *map, const struct task *task);
void *task_map_get(struct task_map *map, const struct task *task);
void task_map_remove(struct task_map *map, void *state);
void *task_map_next(const struct task_map *map, void *state);
void task_map_release(struct task_map *map);

#endif
