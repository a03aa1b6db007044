// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "base/number.h"

/* @text, which may be NULL, must be one unsigned number. A failure leaves @value as it was. */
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
