// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: shares MS WAITS [ROUNDS]
 *
 * Spends MS of CPU time in three functions, 70%, 20% and 10% of it, and calls each ROUNDS times.
 * Then blocks WAITS times for 200 ms in read(), and prints the ns that those calls took. It has no
 * frame pointers.
 */
#include <stdint.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "argument.h"
#include "blocked.h"

/* As if its callers were unknown, so that no copy of it gets another name. */
#define KEPT_APART __attribute__((noinline, used))

/* While its host holds a guest up, CPU time passes, but only one sample comes of it. */
#define STEP_MOST_NS 2000000

static volatile uint64_t sink;

static int64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static inline __attribute__((always_inline)) void spin(int64_t ns)
{
	int64_t before = read_clock(CLOCK_THREAD_CPUTIME_ID), after;

	for (; ns > 0; before = after) {
		for (int i = 0; i < 100000; i++)
			sink += i;
		after = read_clock(CLOCK_THREAD_CPUTIME_ID);
		ns -= after - before < STEP_MOST_NS ? after - before : STEP_MOST_NS;
	}
}

static KEPT_APART void seventy(int64_t ms)
{
	spin(ms * 700000);
}

static KEPT_APART void twenty(int64_t ms)
{
	spin(ms * 200000);
}

static KEPT_APART void ten(int64_t ms)
{
	spin(ms * 100000);
}

static KEPT_APART int64_t await_reply(int fd)
{
	const int64_t start = read_clock(CLOCK_MONOTONIC);
	char byte;

	if (read(fd, &byte, 1) != 1)
		errx(1, "no reply");
	return read_clock(CLOCK_MONOTONIC) - start;
}

static void reply_slowly(int parent, int fd, long count)
{
	while (count--) {
		blocked_await(parent, SYS_read);
		if (usleep(200000) || write(fd, "", 1) != 1)
			break;
	}
	_exit(0);
}

int main(int argc, char **argv)
{
	const long ms = argument(argc, argv, 1), waits = argument(argc, argv, 2);
	const long rounds = argc > 3 ? argument(argc, argv, 3) : 1;
	int ends[2], self = blocked_open(0);
	int64_t waited = 0;

	for (long i = 0; i < rounds; i++) {
		seventy(ms / rounds);
		twenty(ms / rounds);
		ten(ms / rounds);
	}
	if (pipe(ends))
		err(1, "pipe");
	if (!fork())
		reply_slowly(self, ends[1], waits);
	close(ends[1]);
	for (long i = 0; i < waits; i++)
		waited += await_reply(ends[0]);
	wait(NULL);
	printf("%lld\n", (long long)waited);
	return 0;
}
