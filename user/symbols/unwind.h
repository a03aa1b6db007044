/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Walking a copy of a user's stack, by the rules that libdw finds for each instruction. Its own
 * walker needs a session for each layout of each process, and so would read a library many times.
 */
#ifndef SYMBOLS_UNWIND_H
#define SYMBOLS_UNWIND_H

#include "arch/registers.h"
#include "symbols/image.h"

/**
 * struct unwind - one frame of a stack
 * @registers: by their numbers in DWARF
 * @abi: what those numbers mean
 * @memory: the copy
 * @size: its bytes
 * @base: the address of its first
 * @is_interrupted: whether the frame stopped at its instruction, and did not call from before it
 */
struct unwind {
	uint64_t registers[DWARF_REGISTERS];
	const struct dwarf_abi *abi;
	const char *memory;
	size_t size;
	uint64_t base;
	bool is_interrupted;
};

enum unwind_result {
	UNWIND_MORE,
	UNWIND_WHOLE,
	UNWIND_CUT,
};

bool unwind_start(struct unwind *unwind, const void *registers, size_t registers_size,
		  const void *memory, size_t size);
uint64_t unwind_address(const struct unwind *unwind);
enum unwind_result unwind_step(struct unwind *unwind, const struct image *image,
			       const struct site *site);

#endif
