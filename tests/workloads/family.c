// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: family FOLDER
 *
 * Starts a thread and a child, makes FOLDER/ready, and waits for FOLDER/go. It then starts another
 * thread and another child, which has a child of its own. Each of the six calls getsid() once,
 * after the go, and prints its tid.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static void *call(void *unused)
{
	while (access("go", F_OK))
		usleep(10000);
	if (getsid(0) < 0)
		err(1, "getsid");
	dprintf(STDOUT_FILENO, "%d\n", gettid());
	return unused;
}

static void start_thread(pthread_t *thread)
{
	if (pthread_create(thread, NULL, call, NULL))
		errx(1, "cannot start a thread");
}

static void wait_for_children(void)
{
	while (wait(NULL) > 0)
		;
}

static void start_descendants(int generations)
{
	if (fork())
		return;
	while (--generations && !fork())
		;
	call(NULL);
	wait_for_children();
	_exit(0);
}

int main(int argc, char **argv)
{
	pthread_t early, late;

	if (argc != 2 || chdir(argv[1]))
		errx(2, "name a folder");
	start_descendants(1);
	start_thread(&early);
	close(creat("ready", 0600));
	call(NULL);
	pthread_join(early, NULL);
	start_descendants(2);
	start_thread(&late);
	pthread_join(late, NULL);
	wait_for_children();
	return 0;
}
