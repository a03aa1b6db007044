// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: hop COUNT
 *
 * Seeks to 0, 1, ... COUNT - 1, and moves to the other of two CPUs before each call.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "argument.h"
#include "pin.h"

int main(int argc, char **argv)
{
	long count = argument(argc, argv, 1);
	int fd = memfd_create("hop", 0);

	for (long n = 0; n < count; n++) {
		pin(n % 2);
		if (lseek(fd, n, SEEK_SET) != n)
			err(1, "cannot seek");
	}
	return 0;
}
