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

/**
 * enum ktr_ending - how a file ends
 * @KTR_UNFINISHED: after a whole chunk that is not the last
 * @KTR_CUT: inside a chunk
 * @KTR_COMPLETE: with its last chunk
 * @KTR_INDEXED: likewise, and its index is good
 */
enum ktr_ending {
	KTR_UNFINISHED,
	KTR_CUT,
	KTR_COMPLETE,
	KTR_INDEXED,
};

/**
 * struct ktr_file - a file being read; zero at first, but for @fd and @name
 * @fd: the file, which stays the caller's
 * @name: what to call it
 * @size: its bytes
 * @nonce: that of its header
 * @ending: how it ends
 * @damage_count: the damaged places that have been met
 * @damage_offset: the first of them
 * @expanded: the bytes that its compressed chunks without events have given
 * @entries: the chunks whose headers are good, in order
 * @count: how many
 * @stored: the latest payload, as the file holds it
 * @plain: the latest payload, decompressed
 * @zstd: for decompressing
 * @unpacker: for unpacking
 */
struct ktr_file {
	int fd;
	const char *name;
	uint64_t size;
	uint32_t nonce;
	enum ktr_ending ending;
	uint64_t damage_count;
	uint64_t damage_offset;
	uint64_t expanded;
	struct ktr_entry *entries;
	size_t count;
	struct ktr_buffer stored;
	struct ktr_buffer plain;
	ZSTD_DCtx *zstd;
	struct ktr_unpacker *unpacker;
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
