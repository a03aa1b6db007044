// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "small/tracefs.h"

#define FILE_MAX (64 << 20)

/* Unlike the library, this mounts nothing: the kernel puts tracefs under debugfs by itself. */
const char *tracefs_tracing_dir(void)
{
	return access("/sys/kernel/tracing/events", F_OK) ? "/sys/kernel/debug/tracing" :
							    "/sys/kernel/tracing";
}

char **tracefs_list_add(char **list, const char *string)
{
	char *copy = strdup(string);
	size_t count = 0;

	while (list && list[count])
		count++;
	list = copy ? reallocarray(list, count + 2, sizeof(*list)) : NULL;
	if (!list) {
		free(copy);
		return NULL;
	}
	list[count] = copy;
	list[count + 1] = NULL;
	return list;
}

void tracefs_list_free(char **list)
{
	for (char **each = list; each && *each; each++)
		free(*each);
	free(list);
}

char **tracefs_system_events(const char *top, const char *system)
{
	char pattern[PATH_MAX], **names = NULL;
	glob_t found;

	snprintf(pattern, sizeof(pattern), "%s/events/%s/*", tracefs_tracing_dir(), system);
	if (glob(pattern, GLOB_ONLYDIR, NULL, &found))
		return NULL;
	for (size_t i = 0; i < found.gl_pathc; i++)
		names = tracefs_list_add(names, basename(found.gl_pathv[i])) ?: names;
	globfree(&found);
	return names;
}

char *tracefs_instance_file_read(void *top, const char *file, int *size)
{
	char path[PATH_MAX], *text;
	size_t length;

	snprintf(path, sizeof(path), "%s/%s", tracefs_tracing_dir(), file);
	return file_load(AT_FDCWD, path, FILE_MAX, &text, &length) ? NULL : text;
}

char *tracefs_event_file_read(void *top, const char *system, const char *event, const char *file,
			      int *size)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "events/%s/%s/%s", system, event, file);
	return tracefs_instance_file_read(top, path, size);
}

bool tracefs_event_file_exists(void *top, const char *system, const char *event, const char *file)
{
	char *text = tracefs_event_file_read(top, system, event, file, NULL);
	bool exists = text;

	free(text);
	return exists;
}
