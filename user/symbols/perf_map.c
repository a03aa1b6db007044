// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/monotonic.h"
#include "symbols/perf_map.h"

#define LOOK_PERIOD (10 * NSEC_PER_MSEC)
#define LINES_MAX (1 << 20)
#define LINE_SIZE 4096

struct perf_map_line {
	uint64_t start;
	uint64_t size;
	char *name;
};

/* Anyone can put anything under that name. */
static FILE *open_map(const struct perf_map *map, const char *root)
{
	struct stat status;
	FILE *file = NULL;
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "%s/tmp/perf-%d.map", root, map->pid);
	if (lstat(path, &status) || !S_ISREG(status.st_mode) || status.st_size <= map->read)
		return NULL;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return NULL;
	if (!fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_mtime >= map->since &&
	    (!status.st_uid || status.st_uid == map->owner || map->owner == (uid_t)-1))
		file = fdopen(fd, "r");
	if (!file)
		close(fd);
	return file;
}

/* Each line is "START SIZE NAME". The last may still be unfinished. */
static void read_more(struct perf_map *map, const char *root)
{
	FILE *file = open_map(map, root);
	char text[LINE_SIZE], *rest;

	if (!file)
		return;
	fseeko(file, map->read, SEEK_SET);
	while (map->count < LINES_MAX && fgets(text, sizeof(text), file) && !feof(file)) {
		struct perf_map_line line = { .start = strtoull(text, &rest, 16) };

		map->read = ftello(file);
		line.size = strtoull(rest, &rest, 16);
		if (!line.size || *rest++ != ' ' || array_reserve(map->lines, map->count + 1))
			continue;
		line.name = strndup(rest, strcspn(rest, "\n"));
		if (line.name)
			map->lines[map->count++] = line;
	}
	fclose(file);
}

/*
 * Returns the latest name for @address among the lines after the first @seen, which is brought up
 * to date; or NULL. The name lasts as long as the map.
 */
const char *perf_map_find(struct perf_map *map, const char *root, uint64_t address, size_t *seen)
{
	const size_t known = *seen;

	if (monotonic_now() - map->looked > LOOK_PERIOD) {
		read_more(map, root);
		map->looked = monotonic_now();
	}
	*seen = map->count;
	for (size_t i = map->count; i-- > known;)
		if (address - map->lines[i].start < map->lines[i].size)
			return map->lines[i].name;
	return NULL;
}

void perf_map_release(struct perf_map *map)
{
	while (map->count)
		free(map->lines[--map->count].name);
	free(map->lines);
}
