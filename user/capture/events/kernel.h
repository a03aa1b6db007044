/* SPDX-License-Identifier: GPL-2.0-only */
/* What the items that name kernel functions share: finding those, and saying why there are none. */
#ifndef CAPTURE_EVENTS_KERNEL_H
#define CAPTURE_EVENTS_KERNEL_H

#include "capture/events/expansion.h"
#include "symbols/kernel_functions.h"
#include "symbols/kernel_types.h"

/* A function can have one hook of each kind. "function:" with "+stack" counts as one more. */
#define CLAIM(kind) (1U << (kind))
#define CLAIM_FUNCTION_STACK CLAIM(ITEM_KINDS)

/**
 * struct kernel - the running kernel, as of the start of an expansion
 * @table: its functions
 * @types: their prototypes
 * @claims: for the first name of each function in @table, the hooks that the list has on it
 * @has_read_traceable: whether kernel_learn_traceable() has been called
 */
struct kernel {
	struct kernel_functions table;
	struct kernel_types types;
	uint32_t *claims;
	bool has_read_traceable;
};

/**
 * struct selector - "[MODULE:]NAME[+OFFSET][(ARGUMENTS)]"
 * @module: a glob; "" for "vmlinux:", and NULL if none was given
 * @name: a glob
 * @offset: bytes into the function
 * @arguments: NULL without parentheses
 * @is_glob: whether @name has wildcards
 * @prefix: "MODULE:" or "", for the module's items
 * @text: holds the rest
 */
struct selector {
	const char *module;
	const char *name;
	uint64_t offset;
	const char *arguments;
	bool is_glob;
	char prefix[64];
	char text[4096];
};

/**
 * struct match - a function that a selector names; all zero starts a search
 * @function: the name by which it does
 * @first: the index of its first name
 * @count: how many names it has
 */
struct match {
	const struct kernel_function *function;
	size_t first;
	size_t count;
};

int selector_parse(struct selector *selector, const struct item *item, struct error *error);
bool selector_may_come(const struct selector *selector);

int kernel_open(struct expansion *expansion, const struct item *item, struct error *error);
void kernel_learn_traceable(struct expansion *expansion);
bool kernel_next_match(const struct kernel *kernel, const struct selector *selector,
		       struct match *match);
const char *kernel_obstacle_text(enum obstacle obstacle);
int kernel_explain_absence(struct expansion *expansion, const struct item *item,
			   const struct selector *selector, struct error *error);
void kernel_close(struct expansion *expansion);

#endif
