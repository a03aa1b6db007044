/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writing JSON. Each function writes the member @key of the open object, with a comma where one is
 * due. With a NULL @key it writes an element of the open array, a document of its own on a new
 * line, or the value for json_key(). Keys are the program's own, and are not escaped.
 */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/escape.h"

/* No value ends in one of the bytes that are tested for, so no state is needed. */
static inline void json_key(struct output *out, const char *key)
{
	const char last = output_last(out);

	if (last != '{' && (key || (last != '[' && last != ':' && last != '\n' && last != ',')))
		output_char(out, ',');
	if (key) {
		output_char(out, '"');
		output_string(out, key);
		output_string(out, "\":");
	}
}

/* @text is a number or a word of JSON, or what opens an object or an array. */
static inline void json_raw(struct output *out, const char *key, const char *text)
{
	json_key(out, key);
	output_string(out, text);
}

static inline void json_object(struct output *out, const char *key)
{
	json_raw(out, key, "{");
}

static inline void json_object_end(struct output *out)
{
	output_char(out, '}');
}

static inline void json_array(struct output *out, const char *key)
{
	json_raw(out, key, "[");
}

static inline void json_array_end(struct output *out)
{
	output_char(out, ']');
}

/* Ends the outermost object, and its line. */
static inline void json_end(struct output *out)
{
	output_string(out, "}\n");
}

static inline void json_null(struct output *out, const char *key)
{
	json_raw(out, key, "null");
}

static inline void json_bool(struct output *out, const char *key, bool value)
{
	json_raw(out, key, value ? "true" : "false");
}

static inline void json_unsigned(struct output *out, const char *key, uint64_t value)
{
	json_key(out, key);
	output_unsigned(out, value);
}

static inline void json_signed(struct output *out, const char *key, int64_t value)
{
	json_key(out, key);
	output_signed(out, value);
}

static inline void json_real(struct output *out, const char *key, double value, int digits)
{
	json_key(out, key);
	output_format(out, "%.*g", digits, value);
}

/* As a string, since many readers keep only 53 bits of a number. */
static inline void json_hex(struct output *out, const char *key, uint64_t value)
{
	json_raw(out, key, "\"");
	output_hex(out, value);
	output_char(out, '"');
}

static inline void json_bytes(struct output *out, const char *key, const char *bytes, size_t size)
{
	json_key(out, key);
	escape_json(out, bytes, size);
}

/* NULL becomes null. */
static inline void json_string(struct output *out, const char *key, const char *string)
{
	if (string)
		json_bytes(out, key, string, strlen(string));
	else
		json_null(out, key);
}

#endif
