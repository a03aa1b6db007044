/* SPDX-License-Identifier: GPL-2.0-only */
/* Named threads and processes that play the parts of a planted fault. */
#ifndef WORKLOADS_ACTOR_H
#define WORKLOADS_ACTOR_H

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "pin.h"

/* The Makefile turns tail calls off, so such a function is in every stack beneath it. */
#ifdef __clang__
#define noinline __attribute__((noinline))
#else
#define noinline __attribute__((noipa))
#endif

#define MAX_ACTORS 5

struct actor {
	const char *name;
	void (*play)(void);
	int priority; /* For SCHED_FIFO; 0 leaves the policy alone. */
	bool is_pinned; /* To CPU 1 */
	bool is_process;
};

#define THREAD(name_, play_)                     \
	{                                        \
		.name = (name_), .play = (play_) \
	}
#define PINNED(name_, play_, priority_)                                                      \
	{                                                                                    \
		.name = (name_), .play = (play_), .priority = (priority_), .is_pinned = true \
	}
#define PINNED_PROCESS(name_, play_, priority_)                                               \
	{                                                                                     \
		.name = (name_), .play = (play_), .priority = (priority_), .is_pinned = true, \
		.is_process = true                                                            \
	}
#define PROCESS(name_, play_)                                        \
	{                                                            \
		.name = (name_), .play = (play_), .is_process = true \
	}

struct fault {
	const char *name;
	void (*prepare)(void);
	struct actor actors[MAX_ACTORS];
};

static long start_ms;
static const char *fault_operand;

static inline long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static inline long elapsed_ms(void)
{
	return now_ms() - start_ms;
}

static inline void sleep_ms(long ms)
{
	if (ms > 0)
		usleep(ms * 1000);
}

static inline void sleep_until(long ms)
{
	sleep_ms(ms - elapsed_ms());
}

static inline __attribute__((always_inline)) void compute(int steps)
{
	while (steps--)
		asm volatile("");
}

/* The clock may cost a syscall, so it is read rarely. */
static inline __attribute__((always_inline)) void spin_ms(long ms)
{
	long end = now_ms() + ms;

	while (now_ms() < end)
		compute(200000);
}

static inline void send_byte(int fd)
{
	if (write(fd, "", 1) != 1)
		err(1, "write");
}

static inline __attribute__((always_inline)) bool receive_byte(int fd)
{
	char byte;

	return read(fd, &byte, 1) == 1;
}

/*
 * A cue is a pipe. An actor that waits for one, on the CPU of the giver and with a higher priority,
 * has acted by the time that the giver goes on, however the host holds the guest up.
 */
static inline void cue_init(int cue[2])
{
	if (pipe(cue))
		err(1, "pipe");
}

static inline void cue_give(const int cue[2])
{
	send_byte(cue[1]);
}

static inline void cue_follow(const int cue[2], int times, void (*act)(void))
{
	while (times-- && receive_byte(cue[0]))
		act();
}

static inline void *actor_main(void *data)
{
	const struct actor *actor = data;
	struct sched_param param = { .sched_priority = actor->priority };

	prctl(PR_SET_NAME, actor->name);
	if (actor->is_pinned)
		pin(1);
	if (actor->priority && sched_setscheduler(0, SCHED_FIFO, &param))
		err(1, "%s: SCHED_FIFO", actor->name);
	actor->play();
	return NULL;
}

static inline void actor_fork(const struct actor *actor)
{
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	if (!child) {
		actor_main((void *)actor);
		_exit(0);
	}
}

/* Processes must be listed before threads, so that no lock is held across a fork. */
static inline int fault_play(const struct fault *fault)
{
	pthread_t threads[MAX_ACTORS];
	int index, status, count = 0;

	if (fault->prepare)
		fault->prepare();
	start_ms = now_ms();
	for (index = 0; index < MAX_ACTORS && fault->actors[index].name; index++) {
		const struct actor *actor = &fault->actors[index];

		if (actor->is_process)
			actor_fork(actor);
		else if (pthread_create(&threads[count++], NULL, actor_main, (void *)actor))
			errx(1, "%s: cannot start the thread", actor->name);
	}
	for (index = 0; index < count; index++)
		pthread_join(threads[index], NULL);
	while (wait(&status) > 0)
		if (status)
			return 1;
	return 0;
}

/* Plays the fault that argv[1] names. The table ends with an empty row. */
static inline int fault_main(const struct fault *fault, int argc, char **argv)
{
	if (argc < 2)
		errx(2, "name a fault");
	fault_operand = argc > 2 ? argv[2] : "";
	for (; fault->name; fault++)
		if (!strcmp(fault->name, argv[1]))
			return fault_play(fault);
	errx(2, "%s: no such fault", argv[1]);
}

#endif
