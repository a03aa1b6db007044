/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding tasks in /proc. */
#ifndef CAPTURE_PROC_H
#define CAPTURE_PROC_H

#include <dirent.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define PROC_PID_INIT_INO 0xeffffffcU

/* Inside a pid namespace, /proc and perf give tasks other numbers than the module does. */
static inline bool proc_is_in_pid_namespace(void)
{
	struct stat namespace;

	return !stat("/proc/self/ns/pid", &namespace) && namespace.st_ino != PROC_PID_INIT_INO;
}

static inline DIR *proc_open_threads(int32_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return opendir(path);
}

/* Returns the next entry of a folder that is a number, or 0 at the end. */
static inline int32_t proc_next_id(DIR *folder)
{
	const struct dirent *entry;
	int32_t id = 0;

	while (id <= 0 && (entry = readdir(folder)))
		id = strtol(entry->d_name, NULL, 10);
	return id;
}

/* For a descriptor on each of many processes, or on each file that they map. */
static inline void proc_raise_file_limit(void)
{
	struct rlimit files;

	if (!getrlimit(RLIMIT_NOFILE, &files))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
}

#endif
