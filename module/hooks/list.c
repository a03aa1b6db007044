// SPDX-License-Identifier: GPL-2.0-only
/* Splitting an event list into its items. */
#include <linux/ctype.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "hooks/list.h"

/* Returns the length of the item that starts at @item, or a negative errno. */
static int list_measure(const char *item, struct ktracer_error *error)
{
	int depth = 0, length;

	for (length = 0; item[length] && (item[length] != ',' || depth); length++) {
		if (!isascii(item[length]) || !isgraph(item[length]))
			return ktracer_refuse(error, -EINVAL,
					      KTRACER_ITEM "only printable ASCII, and no spaces",
					      item);
		depth += (item[length] == '(') - (item[length] == ')');
		if (depth < 0)
			break;
	}
	if (depth)
		return ktracer_refuse(error, -EINVAL, KTRACER_ITEM "unbalanced parentheses", item);
	if (!length)
		return ktracer_refuse(error, -EINVAL,
				      "an empty item in the event list; for no events, say none");
	if (length > KTRACER_ITEM_MAX)
		return ktracer_refuse(error, -E2BIG, KTRACER_ITEM "longer than %d bytes", item,
				      KTRACER_ITEM_MAX);
	return length;
}

/**
 * ktracer_list_for_each() - visit each item of an event list
 * @list: "none", or items separated by commas that are not inside parentheses
 * @visit: called for each item, until it returns other than 0
 * @data: for @visit
 * @error: why the list is malformed
 *
 * Context: Process context.
 * Return: 0, a negative errno, or what @visit returned.
 */
int ktracer_list_for_each(const char *list, int (*visit)(const char *item, void *data), void *data,
			  struct ktracer_error *error)
{
	int length, err;
	char *item;

	if (!strcmp(list, "none"))
		return 0;
	if (strlen(list) > KTRACER_LIST_MAX)
		return ktracer_refuse(error, -E2BIG, "the event list is longer than %d bytes",
				      KTRACER_LIST_MAX);
	do {
		length = list_measure(list, error);
		if (length < 0)
			return length;
		item = kmemdup_nul(list, length, GFP_KERNEL);
		if (!item)
			return -ENOMEM;
		if (strcmp(item, "none"))
			err = visit(item, data);
		else
			err = ktracer_refuse(error, -EINVAL, "none: cannot be listed with events");
		kfree(item);
		list += length;
		cond_resched();
	} while (!err && *list++);
	return err;
}
