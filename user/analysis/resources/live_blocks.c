// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "analysis/resources/live_blocks.h"

struct live_block *live_blocks_find(struct live_block *table, uint64_t address)
{
	struct live_block *block;

	HASH_FIND(hh, table, &address, sizeof(address), block);
	return block;
}

/* Adds a copy of @block, whose address must not be there. Returns 0 or -ENOMEM. */
int live_blocks_add(struct live_block **table, const struct live_block *block)
{
	struct live_block *copy = malloc(sizeof(*copy));

	if (!copy)
		return -ENOMEM;
	*copy = *block;
	HASH_ADD(hh, *table, address, sizeof(copy->address), copy);
	if (copy->hh.tbl)
		return 0;
	free(copy);
	return -ENOMEM;
}

void live_blocks_remove(struct live_block **table, uint64_t address)
{
	struct live_block *block = live_blocks_find(*table, address);

	if (!block)
		return;
	HASH_DEL(*table, block);
	free(block);
}

void live_blocks_release(struct live_block **table)
{
	struct live_block *block = *table, *next;

	HASH_CLEAR(hh, *table);
	for (; block; block = next) {
		next = block->hh.next;
		free(block);
	}
}
