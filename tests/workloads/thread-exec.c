// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: thread-exec PROGRAM
 *
 * A second thread, named "second", prints "PID TID" and executes PROGRAM through execveat().
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *execute(void *data)
{
	char **argv = data;

	prctl(PR_SET_NAME, "second");
	dprintf(STDOUT_FILENO, "%d %ld\n", getpid(), syscall(SYS_gettid));
	syscall(SYS_execveat, AT_FDCWD, argv[0], argv, NULL, 0);
	err(1, "%s", argv[0]);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc != 2)
		errx(2, "usage: thread-exec PROGRAM");
	if (pthread_create(&thread, NULL, execute, argv + 1))
		errx(1, "cannot start a thread");
	pthread_join(thread, NULL);
	return 1;
}
