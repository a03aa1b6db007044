/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Packing records into columns that zstd compresses well, and back, without loss and without
 * knowing their formats. Documentation/ktr.5.md describes the columns.
 */
#ifndef SOURCE_KTR_CODEC_H
#define SOURCE_KTR_CODEC_H

#include "source/ktr/records.h"

enum ktr_column {
	KTR_COLUMN_DEFINITIONS,
	KTR_COLUMN_PATTERNS,
	KTR_COLUMN_TIME_LOW,
	KTR_COLUMN_TIME_HIGH,
	KTR_COLUMN_DELTAS,
	KTR_COLUMN_TAILS,
	KTR_COLUMNS
};

/* The start of a packed payload: its records, and the bytes in each of the columns that follow. */
struct ktr_packed {
	uint32_t records;
	uint32_t sizes[KTR_COLUMNS];
};

/* No column is longer, and nor are all together. */
#define KTR_PACKED_MAX (3 * (size_t)KTR_RECORDS_MAX)

/* An event's head is its first records, seen as 32-bit words; the rest is its tail. */
#define KTR_HEAD_RECORDS 3
#define KTR_RECORD_WORDS 8
#define KTR_WORD_TID 1
#define KTR_WORD_PAYLOAD 4
#define KTR_SLOTS 256

/* Where a word comes from. Lower numbers are those words of the previous event. */
#define KTR_FROM_TID KTR_RECORD_WORDS
#define KTR_FROM_DELTA (KTR_RECORD_WORDS + 1)

typedef uint32_t __attribute__((may_alias)) ktr_word;

/* The start of a pattern's definition; a word's number and its origin follow for each change. */
struct ktr_definition {
	uint32_t first_word;
	uint16_t length;
	uint8_t slot;
	uint8_t changes;
};

static inline size_t ktr_head_length(size_t length)
{
	return length < KTR_HEAD_RECORDS ? length : KTR_HEAD_RECORDS;
}

/* Moves towards the median of a pattern's intervals, so that one long pause spoils nothing. */
static inline uint64_t ktr_expect(uint64_t expected, uint64_t interval)
{
	uint64_t limit = expected / 2 + 4;

	if (!expected)
		return interval >> 20 ? 0 : interval;
	if (interval >= expected)
		return expected + (interval - expected < limit ? interval - expected : limit) / 4;
	return expected - (expected - interval) / 4;
}

struct ktr_packer;
struct ktr_unpacker;

struct ktr_packer *ktr_packer_create(void);
const struct ktr_packed *ktr_pack(struct ktr_packer *packer, const union ktracer_record *records,
				  size_t count);
struct ktr_unpacker *ktr_unpacker_create(void);
int ktr_unpack(struct ktr_unpacker *unpacker, const void *data, size_t size,
	       struct ktr_records *result);

#endif
