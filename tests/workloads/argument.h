/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef WORKLOADS_ARGUMENT_H
#define WORKLOADS_ARGUMENT_H

#include <err.h>
#include <stdlib.h>

/* The number in argv[index], which must be there. */
static inline long argument(int argc, char **argv, int index)
{
	char *end;
	long value;

	if (index >= argc)
		errx(2, "operand %d is missing", index);
	value = strtol(argv[index], &end, 0);
	if (end == argv[index] || *end)
		errx(2, "%s: not a number", argv[index]);
	return value;
}

#endif
