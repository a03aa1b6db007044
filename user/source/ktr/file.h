/* SPDX-License-Identifier: GPL-2.0-only */
/* A .ktr file as a list of chunks, of which any may be missing or damaged. */
#ifndef SOURCE_KTR_FILE_H
#define SOURCE_KTR_FILE_H

#include <stdbool.h>
#include <zstd.h>

#include "base/error.h"
#include "source/ktr/codec.h"

/* Bytes from malloc(), with a NUL after them; all zero is none. */
struct ktr_buffer {
	char *data;
	size_t size;
};

/* How a file ends. */
enum ktr_ending {
	KTR_UNFINISHED, /* after a whole chunk that is not the last */
	KTR_CUT, /* inside a chunk */
	KTR_COMPLETE, /* with its last chunk */
	KTR_INDEXED, /* likewise, and its index is good */
};

/* A file being read; zero at first, but for @fd and @name. */
struct ktr_file {
	int fd; /* the file, which stays the caller's */
	const char *name; /* what to call it */
	uint64_t size;
	uint32_t nonce; /* that of its header */
	enum ktr_ending ending; /* how it ends */
	uint64_t damage_count; /* the damaged places that have been met */
	uint64_t damage_offset; /* the first of them */
	uint64_t expanded; /* the bytes that its compressed chunks without events have given */
	struct ktr_entry *entries; /* the chunks whose headers are good, in order */
	size_t count;
	struct ktr_buffer stored; /* the latest payload, as the file holds it */
	struct ktr_buffer plain; /* the latest payload, decompressed */
	ZSTD_DCtx *zstd; /* for decompressing */
	struct ktr_unpacker *unpacker; /* for unpacking */
};

int ktr_buffer_append(struct ktr_buffer *buffer, const void *data, size_t size);

int ktr_file_open(struct ktr_file *file, struct error *error);
int ktr_file_load(struct ktr_file *file, const struct ktr_entry *entry);
int ktr_file_load_records(struct ktr_file *file, const struct ktr_entry *entry,
			  struct ktr_records *result);
void ktr_file_note_damage(struct ktr_file *file, uint64_t offset);
void ktr_file_release(struct ktr_file *file);

static inline bool ktr_holds_events(const struct ktr_chunk *chunk)
{
	return chunk->kind == KTR_RECORDS || chunk->kind == KTR_PACKED;
}

#endif
