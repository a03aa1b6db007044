// SPDX-License-Identifier: GPL-2.0-only
/*
 * "function:". ftrace matches a glob itself, but knows each function by one name only. Aliases and
 * clones that it might miss are sent as addresses.
 */
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "capture/events/kernel.h"

#define BATCH_SIZE 960

struct selection {
	struct expansion *expansion;
	const struct item *item;
	struct selector selector;
	size_t by_name; /* How many functions ftrace will find. */
	size_t by_address; /* How many others can be traced. */
	enum obstacle obstacle; /* Why the last of the rest cannot. */
	size_t used;
	char batch[BATCH_SIZE + 32]; /* Addresses that are yet to be added. */
};

static bool ftrace_finds(const struct selection *selection, const struct match *match)
{
	const struct kernel_function *names = selection->expansion->kernel->table.functions;

	/* ftrace cannot be told to look in one module, or in none. */
	if (selection->selector.module)
		return false;
	for (size_t i = 0; i < match->count; i++)
		if (fnmatch(selection->selector.name, names[match->first + i].name, 0))
			return false;
	return true;
}

static int flush(struct selection *selection, struct error *error)
{
	/* A module may be gone by the time that the list is attached again, after a "clear". */
	bool is_optional = selection->selector.is_glob || selector_may_come(&selection->selector);

	if (!selection->used)
		return 0;
	selection->used = 0;
	return expansion_add(selection->expansion, selection->item, selection->item->text, error,
			     "function:%s%s", selection->batch, is_optional ? "+optional" : "");
}

static int select_match(struct selection *selection, const struct match *match, struct error *error)
{
	unsigned int claim = selection->item->wants_stack ? CLAIM_FUNCTION_STACK :
							    CLAIM(ITEM_FUNCTION);
	uint32_t *claims = &selection->expansion->kernel->claims[match->first];
	const struct kernel_function *function = match->function;
	bool is_found = ftrace_finds(selection, match);
	enum obstacle obstacle;

	if (!is_found)
		kernel_learn_traceable(selection->expansion);
	obstacle = function->obstacle;
	/* The blacklist is for kprobes alone. */
	if (obstacle == OBSTACLE_BLACKLISTED)
		obstacle = function->is_untraceable ? OBSTACLE_UNTRACEABLE : OBSTACLE_NONE;
	if (obstacle) {
		selection->obstacle = obstacle;
		return 0;
	}
	if (is_found) {
		selection->by_name++;
		return 0;
	}
	selection->by_address++;
	if (*claims & claim)
		return 0;
	*claims |= claim;
	selection->used += sprintf(selection->batch + selection->used, "=0x%" PRIx64,
				   function->address);
	return selection->used < BATCH_SIZE ? 0 : flush(selection, error);
}

static int add_glob(const struct selection *selection, const char *flag, struct error *error)
{
	return expansion_add(selection->expansion, selection->item, selection->item->text, error,
			     "function:%s%s%s", selection->selector.prefix,
			     selection->selector.name, flag);
}

int expand_functions(struct expansion *expansion, const struct item *item, struct error *error)
{
	struct selection selection = { .expansion = expansion, .item = item };
	const struct selector *selector = &selection.selector;
	int err = selector_parse(&selection.selector, item, error);
	struct match match = {};

	if (err)
		return err;
	if (selector->offset || selector->arguments)
		return error_set(error, -EINVAL, "%s: takes no offset or arguments; kprobe: does",
				 item->text);
	if (!strcmp(item->argument, "*"))
		return add_glob(&selection, "", error);
	err = kernel_open(expansion, item, error);
	while (!err && kernel_next_match(expansion->kernel, selector, &match))
		err = select_match(&selection, &match, error);
	err = err ?: flush(&selection, error);
	if (err)
		return err;
	if (selection.by_name)
		return add_glob(&selection, selection.by_address ? "+optional" : "", error);
	if (!selection.by_address && selection.obstacle)
		return error_set(error, -EINVAL, "%s: cannot be traced: %s", item->text,
				 kernel_obstacle_text(selection.obstacle));
	if (!selection.by_address)
		err = kernel_explain_absence(expansion, item, selector, error);
	return err ?: selector_may_come(selector) ? add_glob(&selection, "+later", error) : 0;
}
