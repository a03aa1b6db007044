// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: ticker COUNT
 *
 * Sleeps COUNT times for a millisecond, on CPU 1. A sleep that is over before the task has left
 * the CPU does not count.
 */
#include <sys/resource.h>
#include <time.h>

#include "argument.h"
#include "pin.h"

static long count_sleeps(void)
{
	struct rusage usage;

	if (getrusage(RUSAGE_SELF, &usage))
		err(1, "getrusage");
	return usage.ru_nvcsw;
}

int main(int argc, char **argv)
{
	const struct timespec period = { .tv_nsec = 1000000 };
	long count = argument(argc, argv, 1);

	pin(1);
	count += count_sleeps();
	while (count_sleeps() < count)
		if (nanosleep(&period, NULL))
			err(1, "cannot sleep");
	return 0;
}
