// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: ticker COUNT
 *
 * Sleeps COUNT times for a millisecond, on CPU 1.
 */
#include <time.h>

#include "argument.h"
#include "pin.h"

int main(int argc, char **argv)
{
	const struct timespec period = { .tv_nsec = 1000000 };
	long count = argument(argc, argv, 1);

	pin(1);
	while (count--)
		if (nanosleep(&period, NULL))
			err(1, "cannot sleep");
	return 0;
}
