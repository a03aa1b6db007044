/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One hit of a tracepoint writes an event into each buffer that asked for it, and a syscall may
 * write both a raw event and one of its own. Such twins follow each other on one CPU.
 */
#ifndef SOURCE_DAT_TWINS_H
#define SOURCE_DAT_TWINS_H

#include "source/dat_types.h"

#define DAT_TWINS_KEPT 64

/**
 * struct dat_twins - the latest events of one CPU; all zero is none
 * @recent: by their keys
 * @recent.key: a hash of what an event says
 * @recent.origins: a bit for each buffer and each way of tracing syscalls that has told of it
 * @recent.time: when the first did
 * @latest: the index of the newest
 */
struct dat_twins {
	struct {
		uint64_t key;
		uint64_t origins;
		uint64_t time;
	} recent[DAT_TWINS_KEPT];
	size_t latest;
};

bool dat_twins_repeats(struct dat_twins *twins, const struct dat_type *type, uint32_t buffer,
		       const struct block *block);
void dat_twins_forget(struct dat_twins *twins);

#endif
