/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing the compressed chunks and the index of a finished file. Failures are negative errnos. */
#ifndef SOURCE_KTR_ARCHIVE_H
#define SOURCE_KTR_ARCHIVE_H

#include "source/ktr/file.h"
#include "source/ktr/output.h"

/* A finished file in the making; zero at first, but for its descriptor. */
struct ktr_archive {
	struct ktr_output output;
	struct ktr_buffer index; /* a struct ktr_entry for each chunk so far */
	ZSTD_CCtx *zstd; /* for compressing */
	struct ktr_packer *packer; /* for packing */
};

/* One CPU's events on their way into chunks. */
struct ktr_batch {
	struct ktr_chunk chunk; /* the header so far; set its kind and CPU at first */
	size_t most; /* the records after which a chunk is full; at most KTR_CHUNK_RECORDS */
	struct ktr_records records; /* those that wait; the owner frees the array */
};

int ktr_archive_start(struct ktr_archive *archive);
int ktr_archive_add(struct ktr_archive *archive, struct ktr_chunk chunk,
		    const struct ktr_buffer *data);
int ktr_archive_event(struct ktr_archive *archive, struct ktr_batch *batch,
		      const struct ktr_records *event);
int ktr_archive_flush(struct ktr_archive *archive, struct ktr_batch *batch);
int ktr_archive_end(struct ktr_archive *archive);
void ktr_archive_release(struct ktr_archive *archive);

#endif
