/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing the compressed chunks and the index of a finished file. Failures are negative errnos. */
#ifndef SOURCE_KTR_ARCHIVE_H
#define SOURCE_KTR_ARCHIVE_H

#include "source/ktr/file.h"
#include "source/ktr/output.h"

/**
 * struct ktr_archive - a finished file in the making; zero at first, but for its descriptor
 * @output: the file
 * @index: a struct ktr_entry for each chunk so far
 * @zstd: for compressing
 * @packer: for packing
 */
struct ktr_archive {
	struct ktr_output output;
	struct ktr_buffer index;
	ZSTD_CCtx *zstd;
	struct ktr_packer *packer;
};

/**
 * struct ktr_batch - one CPU's events on their way into chunks
 * @chunk: the header so far; set its kind and CPU at first
 * @most: the records after which a chunk is full; at most KTR_CHUNK_RECORDS
 * @records: those that wait; the owner frees the array
 * @capacity: how many the array can hold
 */
struct ktr_batch {
	struct ktr_chunk chunk;
	size_t most;
	struct ktr_records records;
	size_t capacity;
};

int ktr_archive_start(struct ktr_archive *archive);
int ktr_archive_add(struct ktr_archive *archive, enum ktr_kind kind, const struct ktr_buffer *data);
int ktr_archive_event(struct ktr_archive *archive, struct ktr_batch *batch,
		      const struct ktr_records *event);
int ktr_archive_flush(struct ktr_archive *archive, struct ktr_batch *batch);
int ktr_archive_end(struct ktr_archive *archive);
void ktr_archive_release(struct ktr_archive *archive);

#endif
