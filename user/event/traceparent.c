// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include "event/traceparent.h"

#define KEY "traceparent="
#define KEY_SIZE (sizeof(KEY) - 1)
#define VERSION_FORBIDDEN 0xff

static bool is_separator(char character)
{
	return character == '|' || character == ' ' || character == '\t' || character == '\r' ||
	       character == '\n';
}

/**
 * traceparent_split() - find the traceparent in a mark, whether or not it is valid
 * @text: the mark, or a span's name; it is cut short before the separator of that word
 * @value: receives what follows the key, up to the next separator
 *
 * Return: whether there is one.
 */
bool traceparent_split(struct bytes *text, struct bytes *value)
{
	for (size_t at = 0; at + KEY_SIZE <= text->size; at++) {
		size_t end = at + KEY_SIZE;

		if ((at && !is_separator(text->data[at - 1])) ||
		    strncasecmp(text->data + at, KEY, KEY_SIZE) != 0)
			continue;
		while (end < text->size && !is_separator(text->data[end]))
			end++;
		*value = (struct bytes){ text->data + at + KEY_SIZE, end - at - KEY_SIZE };
		text->size = at ? at - 1 : 0;
		return true;
	}
	return false;
}

/* Upper case is not allowed. */
static bool take_hex(struct bytes *text, size_t digits, uint64_t *number)
{
	if (text->size < digits)
		return false;
	for (*number = 0; digits--; text->data++, text->size--) {
		const char digit = *text->data;

		if (digit >= '0' && digit <= '9')
			*number = *number << 4 | (digit - '0');
		else if (digit >= 'a' && digit <= 'f')
			*number = *number << 4 | (digit - 'a' + 10);
		else
			return false;
	}
	return true;
}

static bool take_dash(struct bytes *text)
{
	if (!text->size || *text->data != '-')
		return false;
	text->data++;
	text->size--;
	return true;
}

/* Reads VERSION-TRACE-SPAN-FLAGS, after which only a later version may have more fields. */
bool traceparent_parse(struct bytes value, struct traceparent *parent)
{
	uint64_t version, flags;

	if (!take_hex(&value, 2, &version) || !take_dash(&value) ||
	    !take_hex(&value, 16, &parent->trace[0]) || !take_hex(&value, 16, &parent->trace[1]) ||
	    !take_dash(&value) || !take_hex(&value, 16, &parent->span) || !take_dash(&value) ||
	    !take_hex(&value, 2, &flags))
		return false;
	if (version == VERSION_FORBIDDEN || (value.size && (!version || !take_dash(&value))))
		return false;
	parent->flags = flags & (TRACEPARENT_SAMPLED | TRACEPARENT_RANDOM);
	return (parent->trace[0] || parent->trace[1]) && parent->span;
}
