// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/monotonic.h"

/* The file tells of the namespace of a process's children, which need not be its own. */
static int64_t namespace_offset(void)
{
	struct stat own, children;
	int64_t offset = 0;
	char line[64], *rest;
	FILE *file;

	if (stat("/proc/self/ns/time", &own) ||
	    stat("/proc/self/ns/time_for_children", &children) || own.st_ino != children.st_ino)
		return 0;
	file = fopen("/proc/self/timens_offsets", "re");
	if (!file)
		return 0;
	if (fgets(line, sizeof(line), file)) {
		offset = strtoll(line + strcspn(line, " "), &rest, 10) * (int64_t)NSEC_PER_SEC;
		offset += strtoll(rest, NULL, 10);
	}
	fclose(file);
	return offset;
}

/* The present, in ns of the clock that events are stamped by, whatever the time namespace. */
uint64_t monotonic_now(void)
{
	static int64_t offset = INT64_MIN;
	struct timespec time;

	if (offset == INT64_MIN)
		offset = namespace_offset();
	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec - offset;
}
