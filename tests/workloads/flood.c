// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: flood CPU COUNT
 *
 * Makes COUNT numbered calls on CPU, or goes on until killed if COUNT is 0. It returns to where it
 * started before it exits, so that CPU sees nothing but the calls.
 */
#include <unistd.h>

#include "argument.h"
#include "flood.h"
#include "pin.h"

int main(int argc, char **argv)
{
	uint64_t count = argument(argc, argv, 2);
	int home = sched_getcpu();

	pin(argument(argc, argv, 1));
	for (uint64_t n = 0; n < count || !count; n++)
		syscall(FLOOD_SYSCALL, flood_argument(n, 0), flood_argument(n, 1),
			flood_argument(n, 2), flood_argument(n, 3), flood_argument(n, 4),
			flood_argument(n, 5));
	pin(home);
	return 0;
}
