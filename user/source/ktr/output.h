/* SPDX-License-Identifier: GPL-2.0-only */
/* Appending chunks to a file. The functions return 0 or a negative errno. */
#ifndef SOURCE_KTR_OUTPUT_H
#define SOURCE_KTR_OUTPUT_H

#include <sys/uio.h>

#include "source/ktr/records.h"

/* A file being written; zero at first, but for @fd. */
struct ktr_output {
	int fd; /* the file, which stays the caller's */
	uint32_t nonce; /* that of its header */
	uint64_t size; /* the bytes of its header and its whole chunks */
};

int ktr_output_start(struct ktr_output *output);
int ktr_output_append(struct ktr_output *output, struct ktr_chunk *chunk, const void *data,
		      size_t size);

/* Takes a record into the counts and times of a chunk's header. */
static inline void ktr_chunk_count(struct ktr_chunk *chunk, const union ktracer_record *record)
{
	if (record->header.type == KTRACER_TYPE_EXTENSION)
		return;
	chunk->events += ktr_record_weight(record);
	chunk->first = chunk->first ?: record->header.time;
	chunk->last = record->header.time;
}

#endif
