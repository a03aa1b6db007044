/* SPDX-License-Identifier: GPL-2.0-only */
/* Page faults, and the kernel's allocations that were not freed, by stack. */
#ifndef ANALYSIS_RESOURCES_MEMORY_H
#define ANALYSIS_RESOURCES_MEMORY_H

#include "analysis/pass.h"
#include "analysis/stack_tree.h"
#include "base/map.h"

enum memory_kind {
	MEMORY_KMALLOC,
	MEMORY_SLAB,
	MEMORY_PAGES,
};

/**
 * struct memory_site - what one stack has allocated, and nobody has freed
 * @key: which
 * @key.stack: from the allocator's caller outward; NULL if it is missing
 * @key.function: that caller, in untrusted bytes
 * @key.kind: an enum memory_kind
 * @count: objects or pages
 * @asked: the bytes that were asked for
 * @given: those that they take
 * @is_doubtful: whether a gap may hide the free of any
 */
struct memory_site {
	struct {
		const struct stack_node *stack;
		const char *function;
		uint64_t kind;
	} key;
	uint64_t count;
	uint64_t asked;
	uint64_t given;
	bool is_doubtful;
};

/**
 * struct memory_faults - those of one task in one stack
 * @key: which
 * @key.stack: NULL if it is missing
 * @key.serial: the task
 * @key.comm: its name at the time, in untrusted bytes
 * @tid: its tid
 * @count: how many
 */
struct memory_faults {
	struct {
		const struct stack_node *stack;
		uint64_t serial;
		char comm[24];
	} key;
	int32_t tid;
	uint64_t count;
};

struct memory_pending;

/**
 * struct memory - the result
 * @pass: the recording
 * @stacks: those of @sites and @faults
 * @sites: struct memory_site, the largest first; the last may be empty
 * @faults: struct memory_faults, the most frequent first; likewise
 * @objects: what the slab allocator has given out
 * @pages: what the page allocator has
 * @pending: for each stream and context, the event whose stack is still to come
 */
struct memory {
	struct pass *pass;
	struct stack_tree stacks;
	struct map sites;
	struct map faults;
	struct map objects;
	struct map pages;
	struct memory_pending *pending;
};

int memory_analyse(struct memory *memory, struct pass *pass, struct error *error);
void memory_release(struct memory *memory);

#endif
