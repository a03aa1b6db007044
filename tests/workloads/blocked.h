/* SPDX-License-Identifier: GPL-2.0-only */
/* Waiting until another task is blocked, where a sleep would only make that likely. */
#ifndef WORKLOADS_BLOCKED_H
#define WORKLOADS_BLOCKED_H

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A @pid of 0 is the caller, whose children can then watch it from any pid namespace. */
static inline int blocked_open(pid_t pid)
{
	char path[32] = "/proc/self/syscall";
	int fd;

	if (pid)
		snprintf(path, sizeof(path), "/proc/%d/syscall", pid);
	fd = open(path, O_RDONLY);
	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

/* Returns once the task that @fd watches is blocked in the syscall @number. */
static inline void blocked_await(int fd, long number)
{
	for (;;) {
		char text[16] = "", *end;

		if (pread(fd, text, sizeof(text) - 1, 0) <= 0)
			err(1, "cannot watch a task");
		if (strtol(text, &end, 10) == number && end != text)
			return;
		usleep(1000);
	}
}

#endif
