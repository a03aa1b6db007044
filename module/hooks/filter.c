// SPDX-License-Identifier: GPL-2.0-only
/* Which functions a "function:" hook takes, as modules come and go. */
#include <linux/ctype.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "hooks/function.h"
#include "hooks/modules.h"
#include "hooks/site.h"

static const char *next_item(const char *item)
{
	return item + strlen(item) + 1;
}

/* Returns [MODULE:]GLOB or the addresses, for the caller to free. */
static char *item_pattern(const char *item, unsigned int *flags)
{
	const char *argument = ktracer_item_argument(item);
	size_t length;

	*flags = ktracer_item_flags(argument, &length);
	return kmemdup_nul(argument, length, GFP_KERNEL);
}

/* ftrace reads a leading digit as an index, a leading '!' as negation and ':' as a command. */
static bool is_plain_glob(const char *glob)
{
	return *glob && !isdigit(*glob) && *glob != '!' && !strchr(glob, ':');
}

static int select_addresses(struct ftrace_ops *ops, char *list, bool is_optional)
{
	unsigned long address;
	char *one;
	int err;

	while ((one = strsep(&list, "="))) {
		if (kstrtoul(one, 0, &address) || !address)
			return -EINVAL;
		err = ftrace_set_filter_ip(ops, address, 0, 0);
		if (err && (err != -EINVAL || !is_optional))
			return err;
		cond_resched();
	}
	return 0;
}

static int match_glob(struct ftrace_ops *ops, const char *glob)
{
	/* ftrace writes to it. */
	char *copy = kstrdup(glob, GFP_KERNEL);
	int err;

	if (!copy)
		return -ENOMEM;
	err = ftrace_set_filter(ops, copy, strlen(copy), 0);
	kfree(copy);
	return err;
}

static int select_glob(struct ftrace_ops *ops, const char *glob)
{
	unsigned long address = 0;
	int err = -EINVAL;

	/*
	 * ftrace stops matching when memory runs out, and reports success. The second call adds the
	 * rest or, if memory is still short, fails in copying the filter.
	 */
	if (is_plain_glob(glob))
		err = match_glob(ops, glob) ?: match_glob(ops, glob);
	if (err != -EINVAL)
		return err;

	/* ftrace knows an address under only one of its names, and not as MODULE:FUNC. */
	if (IS_ENABLED(CONFIG_KPROBES) && *glob && !strpbrk(glob, "*?["))
		address = ktracer_site_resolve(glob);
	return address ? ftrace_set_filter_ip(ops, address, 0, 0) : -EINVAL;
}

/* Returns 1 if the item takes every function. */
static int select_item(struct ftrace_ops *ops, const char *item, struct ktracer_error *error)
{
	unsigned int flags;
	char *pattern = item_pattern(item, &flags);
	int err = 0;

	if (!pattern)
		return -ENOMEM;
	if (*pattern == '=')
		err = select_addresses(ops, pattern + 1, flags & KTRACER_ITEM_OPTIONAL);
	else if (!(flags & KTRACER_ITEM_LATER))
		err = strcmp(pattern, "*") ? select_glob(ops, pattern) : 1;
	kfree(pattern);
	if (err != -EINVAL)
		return err;
	if (flags & KTRACER_ITEM_OPTIONAL)
		return 0;
	return ktracer_refuse(error, -ENOENT,
			      KTRACER_ITEM "no function that ftrace can trace has such a name",
			      item);
}

/**
 * ktracer_filter_select() - give a hook its first filter
 * @ops: the hook's, not registered; its filter needs freeing even after a failure
 * @items: its items
 * @error: why one is refused
 *
 * Context: Process context.
 * Return: 1 if it takes every function, also those of modules to come; else 0 or a negative errno.
 */
int ktracer_filter_select(struct ftrace_ops *ops, const char *items, struct ktracer_error *error)
{
	int err = ftrace_set_filter_ip(ops, (unsigned long)ktracer_never_called, 0, 0), all = 0;
	const char *item;

	for (item = items; *item && err >= 0; item = next_item(item)) {
		err = select_item(ops, item, error);
		all |= err > 0;
	}
	if (err < 0)
		return err;
	return all ? ftrace_set_filter(ops, NULL, 0, 1) ?: 1 : 0;
}

static int compare_addresses(const void *left, const void *right)
{
	const unsigned long *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* Returns 0 if ftrace can trace the function at @address, or else one called @name; or -EINVAL. */
int ktracer_filter_try(unsigned long address, const char *name)
{
	struct ftrace_ops trial = {};
	int err = address ? ftrace_set_filter_ip(&trial, address, 0, 0) : match_glob(&trial, name);

	ftrace_free_filter(&trial);
	return err;
}

/* Keeps one of each address that ftrace can trace: it refuses a whole list for any other. */
static int keep_traceable(unsigned long *addresses, unsigned int *count)
{
	unsigned int kept = 0, i;
	int err = 0;

	sort(addresses, *count, sizeof(*addresses), compare_addresses, NULL);
	for (i = 0; i < *count && err != -ENOMEM; i++) {
		if (kept && addresses[i] == addresses[kept - 1])
			continue;
		err = ktracer_filter_try(addresses[i], NULL);
		if (!err)
			addresses[kept++] = addresses[i];
	}
	*count = kept;
	return err == -ENOMEM ? err : 0;
}

/* Leaves in @addresses, which has room for all the module's functions, those that @item names. */
static int mark_matches(unsigned long *addresses, const char *item, struct module *module)
{
	struct ktracer_symbol symbol = {};
	unsigned int flags;
	char *pattern = item_pattern(item, &flags);

	if (!pattern)
		return -ENOMEM;
	for (; *pattern != '=' && ktracer_module_next_function(module, &symbol); addresses++)
		if (ktracer_module_matches(module, symbol.name, pattern))
			*addresses = symbol.address;
	kfree(pattern);
	cond_resched();
	return 0;
}

static int filter_change(struct ftrace_ops *ops, const char *items, struct module *module,
			 bool only_init, bool remove)
{
	unsigned int total = 0, count = 0, i;
	struct ktracer_symbol symbol = {};
	unsigned long *addresses;
	const char *item;
	int err = 0;

	while (ktracer_module_next_function(module, &symbol))
		total++;
	addresses = kvcalloc(total, sizeof(*addresses), GFP_KERNEL);
	if (!addresses)
		return -ENOMEM;
	for (item = items; *item && !err; item = next_item(item))
		err = mark_matches(addresses, item, module);
	for (i = 0; i < total; i++)
		if (ktracer_module_frees(module, only_init, addresses[i]))
			addresses[count++] = addresses[i];
	if (!err)
		err = keep_traceable(addresses, &count);

	/* Only what is in a filter can be removed from it. */
	if (count && !err)
		err = ftrace_set_filter_ips(ops, addresses, count, 0, 0);
	if (count && !err && remove)
		err = ftrace_set_filter_ips(ops, addresses, count, 1, 0);
	kvfree(addresses);
	return err;
}

/* Adds those functions of an arriving module that the items name. */
int ktracer_filter_add_module(struct ftrace_ops *ops, const char *items, struct module *module)
{
	return filter_change(ops, items, module, false, false);
}

/* ftrace would keep their addresses, and trace whatever comes to lie there. */
int ktracer_filter_remove_module(struct ftrace_ops *ops, struct module *module, bool only_init)
{
	return filter_change(ops, "function:*\0", module, only_init, true);
}
