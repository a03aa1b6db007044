// SPDX-License-Identifier: GPL-2.0-only
/*
 * Both programs on trace-cmd's files. The last byte chooses the command. A file falls apart if its
 * bytes move, so the mutator changes them in place, and prefers those that are not zero.
 */
#include <stdlib.h>

#include "support/program.h"

#define SPAN_MAX 32

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned int seed)
{
	size_t at, length = 1 << rand_r(&seed) % 6, from;

	if (size <= 2 * SPAN_MAX || !(rand_r(&seed) % 64))
		return LLVMFuzzerMutate(data, size, room);
	if (!(rand_r(&seed) % 8))
		data[size - 1] = rand_r(&seed) % program_choices();
	/* The events are at the end. */
	from = rand_r(&seed) % 2 ? size / 2 : 0;
	do
		at = from + rand_r(&seed) % (size - from - SPAN_MAX);
	while (!data[at] && rand_r(&seed) % 256);
	LLVMFuzzerMutate(data + at, length, length);
	return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	program_run(size ? data[size - 1] : 0, data, size);
	return 0;
}
