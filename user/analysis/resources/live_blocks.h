/* SPDX-License-Identifier: GPL-2.0-only */
/* The allocations that have not been seen to be freed, by address. */
#ifndef ANALYSIS_RESOURCES_LIVE_BLOCKS_H
#define ANALYSIS_RESOURCES_LIVE_BLOCKS_H

#define HASH_NONFATAL_OOM 1
#include <stdint.h>
#include <uthash.h>

struct memory_site;

/**
 * struct live_block - one object, or one page
 * @address: the object's, or the page's frame number
 * @sequence: that of the event that allocated it
 * @asked: the bytes that were asked for
 * @given: those that it takes
 * @site: where it was allocated
 * @hh: its place in the table
 */
struct live_block {
	uint64_t address;
	uint64_t sequence;
	uint64_t asked;
	uint64_t given;
	struct memory_site *site;
	UT_hash_handle hh;
};

/* A table is a pointer to its first block, and NULL is an empty one. */
struct live_block *live_blocks_find(struct live_block *table, uint64_t address);
int live_blocks_add(struct live_block **table, const struct live_block *block);
void live_blocks_remove(struct live_block **table, uint64_t address);
void live_blocks_release(struct live_block **table);

#endif
