// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "base/shell.h"

#define SHELL_PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:@_"
#define ESCAPED_QUOTE "'\"'\"'"

/* Returns @word as the shell must be given it, in @buffer if it needs quotes. */
const char *shell_quote(const char *word, char *buffer, size_t size)
{
	const char *limit = buffer + size - sizeof(ESCAPED_QUOTE "'");
	char *end = buffer;

	if (!word[strspn(word, SHELL_PLAIN)])
		return word;
	*end++ = '\'';
	for (; *word && end < limit; word++) {
		if (*word == '\'')
			end = stpcpy(end, ESCAPED_QUOTE);
		else
			*end++ = *word;
	}
	memcpy(end, "'", sizeof("'"));
	return buffer;
}
