// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "base/escape.h"

static const char hex_digits[] = "0123456789abcdef";

/* Returns the length of the character, or 0 for what is not the shortest form of a valid one. */
static size_t decode_utf8(const char *bytes, size_t size, uint32_t *code)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	unsigned char lead = bytes[0];
	size_t length;

	*code = lead;
	if (lead < 0x80)
		return 1;
	length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
	if (lead < 0xc0 || lead > 0xf4 || length > size)
		return 0;
	*code = lead & (0x7f >> length);
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	if (*code < smallest[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

/* C0, DEL, C1, and the characters that break a line or reverse the text after them. */
static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0x9f) ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

#define PLAIN_TEXT 1
#define PLAIN_JSON 2
#define PLAIN (PLAIN_TEXT | PLAIN_JSON)

/* Copies the bytes up to the first that is not plain in @syntax, and returns how many. */
static inline size_t copy_plain(struct output *out, const char *bytes, size_t size, uint8_t syntax)
{
	/* Printable ASCII, but for the backslash. A table halves the cost of each byte. */
	static const uint8_t plain[256] = {
		[' ' ... '!'] = PLAIN,
		['"'] = PLAIN_TEXT,
		['#' ... '['] = PLAIN,
		[']' ... '~'] = PLAIN,
	};
	size_t length = 0;

	while (length < size && plain[(uint8_t)bytes[length]] & syntax)
		length++;
	output_bytes(out, bytes, length);
	return length;
}

static void write_hex_byte(struct output *out, unsigned char byte)
{
	output_char(out, hex_digits[byte >> 4]);
	output_char(out, hex_digits[byte & 15]);
}

static int escape_byte(struct output *out, char byte)
{
	output_char(out, '\\');
	if (byte == '\\' || byte == '\n' || byte == '\t') {
		output_char(out, byte == '\n' ? 'n' : byte == '\t' ? 't' : byte);
		return 2;
	}
	output_char(out, 'x');
	write_hex_byte(out, byte);
	return 4;
}

/* For a terminal: controls and invalid UTF-8 get C escapes. Returns the characters written. */
int escape_text(struct output *out, const char *bytes, size_t size)
{
	size_t done = 0;
	int columns = 0;

	for (;;) {
		size_t length = copy_plain(out, bytes + done, size - done, PLAIN_TEXT);
		uint32_t code;

		columns += length;
		done += length;
		if (done == size)
			return columns;
		length = decode_utf8(bytes + done, size - done, &code);
		if (length > 1 && !is_control(code)) {
			output_bytes(out, bytes + done, length);
			columns++;
			done += length;
		} else {
			columns += escape_byte(out, bytes[done++]);
		}
	}
}

/* Writes a JSON string. Each byte that is not valid UTF-8 becomes U+FFFD. */
void escape_json(struct output *out, const char *bytes, size_t size)
{
	size_t done = 0;

	output_char(out, '"');
	for (;;) {
		size_t length;
		uint32_t code;

		done += copy_plain(out, bytes + done, size - done, PLAIN_JSON);
		if (done == size)
			break;
		length = decode_utf8(bytes + done, size - done, &code);
		if (!length) {
			output_string(out, "\\ufffd");
			length = 1;
		} else if (is_control(code)) {
			output_string(out, "\\u");
			write_hex_byte(out, code >> 8);
			write_hex_byte(out, code);
		} else {
			if (length == 1)
				output_char(out, '\\');
			output_bytes(out, bytes + done, length);
		}
		done += length;
	}
	output_char(out, '"');
}

/* Returns a string to free(), or NULL. Each NUL or byte of invalid UTF-8 becomes U+FFFD. */
char *escape_utf8(const char *bytes, size_t size)
{
	static const char replacement[] = "\xef\xbf\xbd";
	char *string = malloc(size * strlen(replacement) + 1), *end = string;

	if (!string)
		return NULL;
	for (size_t done = 0; done < size;) {
		uint32_t code;
		size_t length = decode_utf8(bytes + done, size - done, &code);

		end = length && code ? mempcpy(end, bytes + done, length) :
				       stpcpy(end, replacement);
		done += length ?: 1;
	}
	*end = '\0';
	return string;
}
