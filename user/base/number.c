// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "base/number.h"

/**
 * number_parse() - read a string that is one unsigned number and nothing else
 * @text: the string, or NULL
 * @base: as for strtoull()
 * @value: receives the number; untouched on failure
 *
 * Return: 0, -EINVAL or -ERANGE.
 */
int number_parse(const char *text, int base, uint64_t *value)
{
	uint64_t parsed;
	char *end;

	if (!text || !isxdigit((unsigned char)*text))
		return -EINVAL;
	errno = 0;
	parsed = strtoull(text, &end, base);
	if (*end)
		return -EINVAL;
	if (errno)
		return -ERANGE;
	*value = parsed;
	return 0;
}
