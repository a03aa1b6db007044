// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: shares MS WAITS
 *
 * Spends MS of CPU time in three functions, 70%, 20% and 10% of it. Then blocks WAITS times for
 * 200 ms in read(), and prints the ns that those calls took. It has no frame pointers.
 */
#include <stdint.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "argument.h"

/* As if its callers were unknown, so that no copy of it gets another name. */
#define KEPT_APART __attribute__((noinline, used))

static volatile uint64_t sink;

static int64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static inline __attribute__((always_inline)) void spin(int64_t ns)
{
	const int64_t end = read_clock(CLOCK_THREAD_CPUTIME_ID) + ns;

	while (read_clock(CLOCK_THREAD_CPUTIME_ID) < end)
		for (int i = 0; i < 200000; i++)
			sink += i;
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

static void reply_slowly(int fd, long count)
{
	while (count-- && !usleep(200000) && write(fd, "", 1) == 1)
		;
	_exit(0);
}

int main(int argc, char **argv)
{
	const long ms = argument(argc, argv, 1), waits = argument(argc, argv, 2);
	int64_t waited = 0;
	int ends[2];

	seventy(ms);
	twenty(ms);
	ten(ms);
	if (pipe(ends))
		err(1, "pipe");
	if (!fork())
		reply_slowly(ends[1], waits);
	close(ends[1]);
	for (long i = 0; i < waits; i++)
		waited += await_reply(ends[0]);
	wait(NULL);
	printf("%lld\n", (long long)waited);
	return 0;
}
