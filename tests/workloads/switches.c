// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: switches spin MILLISECONDS | switches ping-pong ROUNDS
 *
 * Two children spin on one CPU, or wake each other across two, and then stop. Prints a JSON line
 * for each with the kernel's own account of it so far, and the time at which that held.
 *
 * They go on until each has waited for the CPU for MILLISECONDS, or has played ROUNDS and slept in
 * an eighth as many.
 */
#include <linux/futex.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "argument.h"
#include "pin.h"

struct game {
	atomic_int turn;
	atomic_int satisfied; /* A bit for each side that has had enough */
};

#define BOTH_SIDES 3

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static char *read_proc(pid_t pid, const char *name)
{
	static char text[8192];
	FILE *file;

	snprintf(text, sizeof(text), "/proc/%d/%s", pid, name);
	file = fopen(text, "r");
	if (!file)
		err(1, "%s", text);
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	return text;
}

static long long read_status(pid_t pid, const char *key)
{
	const char *line = strstr(read_proc(pid, "status"), key);

	if (!line)
		errx(1, "no%s", key);
	return strtoll(line + strlen(key), NULL, 10);
}

static long long read_runnable(pid_t pid)
{
	return strtoll(strchrnul(read_proc(pid, "schedstat"), ' '), NULL, 10);
}

static void spin(struct game *game, int side, long ms)
{
	pin(1);
	while (game->satisfied != BOTH_SIDES) {
		for (atomic_int i = 0; i < 100000; i++)
			;
		if (read_runnable(getpid()) >= ms * 1000000)
			game->satisfied |= 1 << side;
	}
}

static void play(struct game *game, int side, long rounds)
{
	long sleeps = rounds / 8;
	bool is_over = false;

	pin(side);
	while (!is_over) {
		while (game->turn != side)
			sleeps -= !syscall(SYS_futex, &game->turn, FUTEX_WAIT, !side, NULL, NULL,
					   0);
		if (--rounds <= 0 && sleeps <= 0)
			game->satisfied |= 1 << side;
		is_over = game->satisfied == BOTH_SIDES;
		game->turn = !side;
		syscall(SYS_futex, &game->turn, FUTEX_WAKE, 1, NULL, NULL, 0);
	}
}

static void print_account(pid_t pid)
{
	long long switches, running, runnable;

	/* Reading this waits until the task has left its CPU. */
	while (!strncmp(read_proc(pid, "syscall"), "running", strlen("running")))
		usleep(1000);
	switches = read_status(pid, "\nvoluntary_ctxt_switches:") +
		   read_status(pid, "\nnonvoluntary_ctxt_switches:");
	running = strtoll(read_proc(pid, "schedstat"), NULL, 10);
	runnable = read_runnable(pid);
	printf("{\"tid\":%d,\"switches\":%lld,\"ts\":%lld,", pid, switches, now());
	printf("\"running_ns\":%lld,\"runnable_ns\":%lld}\n", running, runnable);
}

int main(int argc, char **argv)
{
	struct game *game = mmap(NULL, sizeof(*game), PROT_READ | PROT_WRITE,
				 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	const long amount = argument(argc, argv, 2);
	pid_t children[2];

	if (game == MAP_FAILED)
		err(1, "mmap");
	for (int side = 0; side < 2; side++) {
		children[side] = fork();
		if (children[side] < 0)
			err(1, "fork");
		if (children[side])
			continue;
		if (!strcmp(argv[1], "spin"))
			spin(game, side, amount);
		else
			play(game, side, amount);
		raise(SIGSTOP);
		return 0;
	}
	for (int side = 0; side < 2; side++)
		waitpid(children[side], NULL, WUNTRACED);
	for (int side = 0; side < 2; side++)
		print_account(children[side]);
	/* Leaves room for the error of converting a recording's times. */
	usleep(20000);
	for (int side = 0; side < 2; side++) {
		kill(children[side], SIGKILL);
		waitpid(children[side], NULL, 0);
	}
	return 0;
}
