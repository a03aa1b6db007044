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

/* What is remembered of an event. */
struct dat_twin {
	uint64_t key; /* a hash of what it says, but for a syscall's arguments */
	/* A bit for each buffer and each way of tracing syscalls that has told of it. */
	uint64_t origins;
	uint64_t time; /* when the first did */
	/* Those of a syscall's entry; only the raw event has the ones that a call does not use. */
	char arguments[SYSCALL_ARGUMENTS * sizeof(uint64_t)];
	size_t arguments_size; /* their bytes */
};

/* The latest events of one CPU; all zero is none. */
struct dat_twins {
	struct dat_twin recent[DAT_TWINS_KEPT]; /* a ring of them */
	size_t latest; /* the index of the newest */
};

bool dat_twins_repeats(struct dat_twins *twins, const struct dat_type *type, uint32_t buffer,
		       const struct block *block);
void dat_twins_forget(struct dat_twins *twins);

#endif
