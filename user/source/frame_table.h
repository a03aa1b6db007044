/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions of programs that a recording's stacks refer to by number. */
#ifndef SOURCE_FRAME_TABLE_H
#define SOURCE_FRAME_TABLE_H

#include "base/map.h"

/* Ends a stack that had more frames. Other numbers count the table's entries from 1. */
#define FRAME_CUT 0

/* The most that are taken from a file. */
#define FRAME_TABLE_MAX (1 << 21)

/* An entry; its strings are untrusted. */
struct user_frame {
	const char *function; /* demangled; if it has no symbol, its file's name in brackets */
	const char *file; /* the path by which it was mapped */
	uint64_t address; /* if it has no symbol, the instruction's address as linked; else 0 */
};

/* All zero is an empty table. */
struct frame_table {
	struct frame_entry **entries; /* by number, less one */
	uint32_t count;
	struct map by_content;
};

int frame_table_add(struct frame_table *table, const struct user_frame *frame, uint32_t *number);
const struct user_frame *frame_table_find(const struct frame_table *table, uint32_t number);
int frame_table_parse(struct frame_table *table, const char *data, size_t size);
int frame_table_list(const struct frame_table *table, uint32_t skipped, char **data, size_t *size);
void frame_table_release(struct frame_table *table);

#endif
