/* SPDX-License-Identifier: GPL-2.0-only */
/* The bytes of a .ktr file, all little-endian. Documentation/ktr.5.md explains them. */
#ifndef SOURCE_KTR_LAYOUT_H
#define SOURCE_KTR_LAYOUT_H

#include "arch/crc32c.h"

#define KTR_MAGIC "\x89KTR\r\n\x1a\n"
#define KTR_VERSION 2
#define KTR_CHUNK_MAGIC 0x6b6863d7U

/* Limits that a reader enforces, so that no file can make it allocate much. */
#define KTR_CPUS_MAX 8192
#define KTR_METADATA_MAX (64U << 20)
#define KTR_EXPANDED_MAX (256U << 20)
#define KTR_RECORDS_MAX (256U << 10)

/* The start of a file; chunks follow. */
struct ktr_header {
	char magic[8]; /* KTR_MAGIC */
	/* KTR_VERSION; changes only when an older reader would misread the file. */
	uint32_t version;
	uint32_t abi; /* the KTRACER_ABI of its records and tables */
	/*
	 * Random, and part of every chunk's checksum, so that no traced bytes can pose as a chunk.
	 */
	uint32_t nonce;
	uint32_t checksum; /* CRC32C of the fields above */
};

/* What a chunk holds; a reader skips the kinds that it does not know. */
enum ktr_kind {
	KTR_STATUS = 1, /* lines of "key: value"; the latest value of each key holds */
	KTR_FORMATS = 2, /* event formats, as the module publishes them; the latest chunk holds */
	KTR_SYSCALLS = 3, /* the syscall tables, likewise; the latest chunk holds */
	KTR_TASKS = 4, /* struct ktracer_task entries; chunks add up */
	/* Struct ktracer_clock_point entries; chunks add up, and repeats are dropped. */
	KTR_CLOCK = 5,
	KTR_SYMBOLS = 6, /* lines for kallsyms_load(); chunks add up */
	KTR_STREAMS = 7, /* struct ktr_stream entries; the latest for each CPU holds */
	KTR_RECORDS = 8, /* whole events of one CPU, as its ring held them */
	KTR_PACKED = 9, /* the same, as ktr_codec.h transforms them */
	KTR_INDEX = 10, /* a struct ktr_entry for each chunk before it */
	/* The offset of the index as 64 bits, or 0; the last chunk of a complete file. */
	KTR_END = 11,
	/* Packed copies of those events of one CPU that a reader needs even if it skips. */
	KTR_LANDMARKS = 12,
	KTR_FRAMES = 13, /* entries for frame_table_parse(), after @before earlier ones */
	KTR_NOTES = 14, /* notes for notes_parse(); chunks add up */
	/* The state before the first event at or after @first ns, of the model number @before. */
	KTR_CHECKPOINT = 15,
};

/* Bits of ktr_chunk.flags. */
#define KTR_ZSTD 0x1 /* the payload is one zstd frame that states its size */
#define KTR_REPLACES 0x2 /* the earlier chunks of its kind no longer hold */

/* The start of a chunk; its payload follows, with no padding. */
struct ktr_chunk {
	uint32_t magic; /* KTR_CHUNK_MAGIC */
	uint16_t kind; /* an enum ktr_kind */
	uint16_t flags; /* KTR_ZSTD and KTR_REPLACES */
	uint32_t size; /* bytes of payload */
	/* Whose events it holds. In other chunks, this and the next four are 0 unless stated. */
	uint32_t cpu;
	/* That CPU's events in earlier chunks, where a lost event counts as those it stands for. */
	uint64_t before;
	uint64_t events; /* those in this chunk, counted in the same way */
	uint64_t first; /* the raw time of its first event */
	uint64_t last; /* that of its last */
	uint32_t payload_checksum; /* CRC32C of the payload as stored */
	uint32_t checksum; /* CRC32C of the fields above, continued from the file's nonce */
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
