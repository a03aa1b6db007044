/* SPDX-License-Identifier: GPL-2.0-only */
/* The memory in an ELF core file of an x86-64 machine. It is read piecemeal, and never mapped. */
#ifndef SOURCE_DUMP_MEMORY_H
#define SOURCE_DUMP_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

#include <ktracer/anchor.h>

#include "base/error.h"

#define DUMP_PAGE ((uint64_t)KTRACER_PAGE_SIZE)
#define DUMP_ADDRESS_END (1ULL << 52)

/**
 * struct dump_segment - a range of physical memory
 * @start: its first address
 * @stored: the address at which the file's bytes end; zeros follow
 * @end: the address after its last
 * @offset: where it starts in the file
 */
struct dump_segment {
	uint64_t start;
	uint64_t stored;
	uint64_t end;
	uint64_t offset;
};

/**
 * struct dump_tables - a set of page tables
 * @root: the physical address of the top one
 * @ignored: bits of an entry that mark it as encrypted
 * @levels: 4 or 5; 0 if the tables are unknown
 */
struct dump_tables {
	uint64_t root;
	uint64_t ignored;
	unsigned int levels;
};

/**
 * struct dump_memory - an open core file
 * @fd: the file
 * @size: its bytes
 * @is_cut: whether it ends before its headers say
 * @segments: in rising order, with no overlap
 * @count: how many
 * @vmcoreinfo: the text of that note, or NULL
 * @cpu_tables: those that a CPU was using, if QEMU has noted them
 */
struct dump_memory {
	int fd;
	uint64_t size;
	bool is_cut;
	struct dump_segment *segments;
	size_t count;
	char *vmcoreinfo;
	struct dump_tables cpu_tables;
};

int dump_memory_open(struct dump_memory *memory, const char *path, struct error *error);
void dump_memory_close(struct dump_memory *memory);
int dump_memory_read(const struct dump_memory *memory, uint64_t address, void *data, size_t size);
int dump_memory_read_frame(const struct dump_memory *memory, uint64_t frame, void *page);
int dump_memory_translate(const struct dump_memory *memory, const struct dump_tables *tables,
			  uint64_t address, uint64_t *physical);
char *dump_memory_load_vmcoreinfo(const struct dump_memory *memory, uint64_t address);

#endif
