/* SPDX-License-Identifier: GPL-2.0-only */
/* Names that are safe to print as they are, in text and in JSON. */
#ifndef BASE_IDENTIFIER_H
#define BASE_IDENTIFIER_H

#include <stdbool.h>
#include <string.h>

static inline bool identifier_is_valid(const char *name)
{
	static const char allowed[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

	return name && *name && !name[strspn(name, allowed)];
}

#endif
