/* SPDX-License-Identifier: GPL-2.0-only */
/* The bytes of a .ktr file, all little-endian. Documentation/ktr.5.md explains them. */
#ifndef SOURCE_KTR_LAYOUT_H
#define SOURCE_KTR_LAYOUT_H

#include "arch/crc32c.h"

#define KTR_MAGIC "\x89KTR\r\n\x1a\n"
#define KTR_VERSION 1
#define KTR_CHUNK_MAGIC 0x6b6863d7U

/* Limits that a reader enforces, so that no file can make it allocate much. */
#define KTR_CPUS_MAX 8192
#define KTR_METADATA_MAX (64U << 20)
#define KTR_EXPANDED_MAX (256U << 20)
#define KTR_RECORDS_MAX (256U << 10)

/**
 * struct ktr_header - the start of a file; chunks follow
 * @magic: KTR_MAGIC
 * @version: KTR_VERSION; changes only when an older reader would misread the file
 * @abi: the KTRACER_ABI of its records and tables
 * @nonce: random, and part of every chunk's checksum, so that no traced bytes can pose as a chunk
 * @checksum: CRC32C of the fields above
 */
struct ktr_header {
	char magic[8];
	uint32_t version;
	uint32_t abi;
	uint32_t nonce;
	uint32_t checksum;
};

/**
 * enum ktr_kind - what a chunk holds; a reader skips the kinds that it does not know
 * @KTR_STATUS: lines of "key: value"; the latest value of each key holds
 * @KTR_FORMATS: event formats, as the module publishes them; the latest chunk holds
 * @KTR_SYSCALLS: the syscall tables, likewise; the latest chunk holds
 * @KTR_TASKS: struct ktracer_task entries; chunks add up
 * @KTR_CLOCK: struct ktracer_clock_point entries; chunks add up, and repeats are dropped
 * @KTR_SYMBOLS: lines for kallsyms_load(); chunks add up
 * @KTR_STREAMS: struct ktr_stream entries; the latest for each CPU holds
 * @KTR_RECORDS: whole events of one CPU, as its ring held them
 * @KTR_PACKED: the same, as ktr_codec.h transforms them
 * @KTR_INDEX: a struct ktr_entry for each chunk before it
 * @KTR_END: the offset of the index as 64 bits, or 0; the last chunk of a complete file
 * @KTR_LANDMARKS: packed copies of those events of one CPU that a reader needs even if it skips
 * @KTR_FRAMES: entries for frame_table_parse(); the latest chunk holds
 * @KTR_NOTES: notes for notes_parse(); chunks add up
 */
enum ktr_kind {
	KTR_STATUS = 1,
	KTR_FORMATS = 2,
	KTR_SYSCALLS = 3,
	KTR_TASKS = 4,
	KTR_CLOCK = 5,
	KTR_SYMBOLS = 6,
	KTR_STREAMS = 7,
	KTR_RECORDS = 8,
	KTR_PACKED = 9,
	KTR_INDEX = 10,
	KTR_END = 11,
	KTR_LANDMARKS = 12,
	KTR_FRAMES = 13,
	KTR_NOTES = 14,
};

/* Bits of ktr_chunk.flags. */
#define KTR_ZSTD 0x1 /* the payload is one zstd frame that states its size */

/**
 * struct ktr_chunk - the start of a chunk; its payload follows, with no padding
 * @magic: KTR_CHUNK_MAGIC
 * @kind: an enum ktr_kind
 * @flags: KTR_ZSTD
 * @size: bytes of payload
 * @cpu: whose events it holds; this and the next four fields are 0 in other chunks
 * @before: that CPU's events in earlier chunks, where a lost event counts as those it stands for
 * @events: those in this chunk, counted in the same way
 * @first: the raw time of its first event
 * @last: that of its last
 * @payload_checksum: CRC32C of the payload as stored
 * @checksum: CRC32C of the fields above, continued from the file's nonce
 */
struct ktr_chunk {
	uint32_t magic;
	uint16_t kind;
	uint16_t flags;
	uint32_t size;
	uint32_t cpu;
	uint64_t before;
	uint64_t events;
	uint64_t first;
	uint64_t last;
	uint32_t payload_checksum;
	uint32_t checksum;
};

/* A chunk, as the index lists it. */
struct ktr_entry {
	uint64_t offset;
	struct ktr_chunk chunk;
};

/* The counters of one CPU, with the meanings that struct stream gives them. */
struct ktr_stream {
	uint32_t cpu;
	uint32_t reserved;
	uint64_t end;
	uint64_t written;
	uint64_t overwritten;
	uint64_t pending;
};

static inline uint32_t ktr_header_checksum(const struct ktr_header *header)
{
	return crc32c(0, header, offsetof(struct ktr_header, checksum));
}

static inline uint32_t ktr_chunk_checksum(const struct ktr_chunk *chunk, uint32_t nonce)
{
	return crc32c(nonce, chunk, offsetof(struct ktr_chunk, checksum));
}

#endif
