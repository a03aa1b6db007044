// SPDX-License-Identifier: GPL-2.0-only
/* The mappings that processes have now, from /proc. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "base/number.h"
#include "capture/stacks/mappings.h"

/* Returns the next entry that is a number, or 0 at the end. */
static int32_t next_id(DIR *folder)
{
	const struct dirent *entry;
	uint64_t id;

	while ((entry = readdir(folder)))
		if (!number_parse(entry->d_name, 10, &id))
			return id;
	return 0;
}

/* Takes a number, and the one character after it. */
static uint64_t take_number(char **text, int base)
{
	uint64_t number = strtoull(*text, text, base);

	*text += !!**text;
	return number;
}

/* Takes "START-END rwxp OFFSET MAJOR:MINOR INODE PATH". Returns whether that is code. */
static bool parse_region(char *line, struct region *region)
{
	const size_t permissions = strlen("rwxp ");
	unsigned int major;

	region->start = take_number(&line, 16);
	region->end = take_number(&line, 16);
	if (strnlen(line, permissions) < permissions || line[2] != 'x')
		return false;
	line += permissions;
	region->offset = take_number(&line, 16);
	major = take_number(&line, 16);
	region->device = makedev(major, take_number(&line, 16));
	region->inode = take_number(&line, 10);
	line[strcspn(line, "\n")] = '\0';
	region->path = line + strspn(line, " ");
	return true;
}

/* Returns whether the thread has any memory. */
static bool scan_regions(struct mappings *mappings, int32_t pid, int32_t tid, uint64_t time)
{
	struct region region = { .pid = pid };
	char path[48], *line = NULL;
	bool has_any = false;
	size_t room = 0;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/maps", tid);
	file = fopen(path, "re");
	if (!file)
		return false;
	for (; getline(&line, &room, file) > 0; has_any = true)
		if (parse_region(line, &region))
			mappings_add_region(mappings, &region, time);
	free(line);
	fclose(file);
	return has_any;
}

/**
 * mappings_scan() - add what a process has mapped now, and its threads
 * @mappings: the mappings
 * @pid: the process
 * @time: from when that holds; each later change must be added too
 */
void mappings_scan(struct mappings *mappings, int32_t pid, uint64_t time)
{
	const struct change thread = { .time = time, .kind = CHANGE_THREAD, .other = pid };
	bool is_read = false;
	char path[32];
	DIR *threads;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	threads = opendir(path);
	if (!threads)
		return;
	mappings_add(mappings, pid, &(struct change){ .time = time, .kind = CHANGE_RESET });
	for (int32_t tid; (tid = next_id(threads));) {
		/* A leader that has exited before the other threads shows no memory. */
		is_read = is_read || scan_regions(mappings, pid, tid, time);
		if (tid != pid)
			mappings_add(mappings, tid, &thread);
	}
	closedir(threads);
}

/* Does mappings_scan() for every process. The youngest go first, as they are the first to exit. */
void mappings_scan_all(struct mappings *mappings, uint64_t time)
{
	struct dirent **entries = NULL;

	for (int left = scandir("/proc", &entries, NULL, NULL); left-- > 0; free(entries[left])) {
		int32_t pid = strtol(entries[left]->d_name, NULL, 10);

		if (pid > 0)
			mappings_scan(mappings, pid, time);
	}
	free(entries);
}
