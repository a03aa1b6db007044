/* SPDX-License-Identifier: GPL-2.0-only */
/* The names that a JIT compiler gives its code in /tmp/perf-PID.map, while that file grows. */
#ifndef SYMBOLS_PERF_MAP_H
#define SYMBOLS_PERF_MAP_H

#include <stdint.h>
#include <sys/types.h>

/* Its user sets the first three members. */
struct perf_map {
	int32_t pid; /* as the process itself knows it */
	uid_t owner; /* the file must be this user's or root's; -1 for anyone's */
	time_t since; /* one that was last written before this is an earlier process's */
	struct perf_map_line *lines;
	size_t count;
	off_t read; /* how much of the file */
	uint64_t looked; /* when */
};

const char *perf_map_find(struct perf_map *map, const char *root, uint64_t address, size_t *seen);
void perf_map_release(struct perf_map *map);

#endif
