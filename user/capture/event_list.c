// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "capture/event_list.h"

/**
 * event_list_expand() - make the module's event list
 * @result: receives the list, for the caller to free
 * @settings: the user's lists
 * @fallback: the list to take if there are none
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int event_list_expand(char **result, const struct settings *settings, const char *fallback,
		      struct error *error)
{
	const char *const *lists = settings->list_count ? settings->lists : &fallback;
	size_t count = settings->list_count ?: 1, size = 0;
	char *end;

	for (size_t i = 0; i < count; i++) {
		/* The control file would take what follows for another setting. */
		if (strpbrk(lists[i], " \t\r\n"))
			return error_set(error, -EINVAL,
					 "%s: holds a space; separate events with commas alone",
					 lists[i]);
		size += strlen(lists[i]) + 1;
	}
	end = malloc(size);
	if (!end)
		return error_no_memory(error);
	*result = end;
	for (size_t i = 0; i < count; i++)
		end = stpcpy(stpcpy(end, i ? "," : ""), lists[i]);
	return 0;
}
