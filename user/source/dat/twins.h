/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One hit of a tracepoint writes an event into each buffer that asked for it, and a syscall may
 * write both a raw event and one of its own. Such twins follow each other on one CPU.
 */
#ifndef SOURCE_DAT_TWINS_H
#define SOURCE_DAT_TWINS_H

#include "source/dat/types.h"
#include "syscalls/signature.h"

#define DAT_TWINS_KEPT 64

/**
 * struct dat_twin - what is remembered of an event
 * @key: a hash of what it says, but for a syscall's arguments
 * @origins: a bit for each buffer and each way of tracing syscalls that has told of it
 * @time: when the first did
 * @arguments: those of a syscall's entry; only the raw event has the ones that a call does not use
 * @arguments_size: their bytes
 */
struct dat_twin {
	uint64_t key;
	uint64_t origins;
	uint64_t time;
	char arguments[SYSCALL_ARGUMENTS * sizeof(uint64_t)];
	size_t arguments_size;
};

/**
 * struct dat_twins - the latest events of one CPU; all zero is none
 * @recent: a ring of them
 * @latest: the index of the newest
 */
struct dat_twins {
	struct dat_twin recent[DAT_TWINS_KEPT];
	size_t latest;
};

bool dat_twins_repeats(struct dat_twins *twins, const struct dat_type *type, uint32_t buffer,
		       const struct block *block);
void dat_twins_forget(struct dat_twins *twins);

#endif
