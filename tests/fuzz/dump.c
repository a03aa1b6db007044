// SPDX-License-Identifier: GPL-2.0-only
/*
 * Both programs on memory dumps. A byte of the ELF header's padding chooses the command. A dump is
 * mostly zeros and falls apart if its bytes move, so the mutator changes the others in place.
 */
#include <elf.h>
#include <string.h>

#include "support/program.h"

#define CHOICE (EI_NIDENT - 1)
#define PAGE 4096
#define SPAN_MAX 64

static bool is_zero(const uint8_t *data, size_t size)
{
	return !data[0] && !memcmp(data, data + 1, size - 1);
}

/* Whether a change there has to be tried in a child, which takes as long as twenty runs. */
static bool is_costly(const uint8_t *data, size_t at)
{
	return at < (memcmp(data, ELFMAG, SELFMAG) ? 4 * PAGE : PAGE / 4) ||
	       memmem(data + at - PAGE / 4, PAGE / 4, "field:", strlen("field:"));
}

/* Each page that is in use has the same chance, however little it holds. */
static size_t any_place(const uint8_t *data, size_t size, unsigned int *seed)
{
	size_t page = 0, at = 0;

	for (int tries = 0; tries < 64; tries++) {
		page = rand_r(seed) % (size / PAGE) * PAGE;
		if (!is_zero(data + page, PAGE))
			break;
	}
	for (int tries = 0; tries < 1024; tries++) {
		at = page + rand_r(seed) % (PAGE / 8) * 8;
		if (!is_zero(data + at, 8))
			break;
	}
	return at + rand_r(seed) % 4 * 4;
}

static size_t choose_place(const uint8_t *data, size_t size, unsigned int *seed)
{
	size_t at;

	do
		at = any_place(data, size, seed);
	while (at < size && is_costly(data, at) && rand_r(seed) % 16);
	return at;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned int seed)
{
	size_t at, length = 4 << rand_r(&seed) % 5;

	if (size < PAGE + SPAN_MAX || !(rand_r(&seed) % 256))
		return LLVMFuzzerMutate(data, size, room);
	at = choose_place(data, size, &seed);
	if (at + SPAN_MAX > size)
		return size - rand_r(&seed) % size;
	switch (rand_r(&seed) % 32) {
	case 0:
		return rand_r(&seed) % 8 ? size : at + 1;
	case 1:
	case 2:
		data[CHOICE] = rand_r(&seed) % program_choices();
		break;
	case 3:
	case 4:
	case 5:
		/* This makes one address or frame number lead where another does. */
		memmove(data + choose_place(data, size - SPAN_MAX, &seed) % (size - 8), data + at,
			8);
		break;
	default:
		LLVMFuzzerMutate(data + at, length, length);
	}
	return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	program_run(size > CHOICE ? data[CHOICE] : 0, data, size);
	return 0;
}
