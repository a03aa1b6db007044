/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writing JSON. Each function writes the member @key of the open object, with a comma where one is
 * due. With a NULL @key it writes an element of the open array, a document of its own on a new
 * line, or the value for json_key(). Keys are the program's own, and are not escaped.
 */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/escape.h"

static inline __attribute__((cold)) void json_spill_key(struct output *out, const char *key)
{
	output_format(out, "%s\"%s\":", output_last(out) == '{' ? "" : ",", key);
}

/*
 * No value ends in one of the bytes that are tested for, so no state is needed. Inlined, a constant
 * key is a few stores after one test for room, which the replay needs.
 */
static __always_inline void json_key(struct output *out, const char *key)
{
	const char last = output_last(out);
	const size_t size = key ? strlen(key) : 0;
	char *at;

	if (!key) {
		if (last != '{' && last != '[' && last != ':' && last != '\n')
			output_char(out, ',');
		return;
	}
	if (unlikely(out->used + size + strlen(",\"\":") > OUTPUT_BUFFER_SIZE)) {
		json_spill_key(out, key);
		return;
	}
	at = out->buffer + out->used;
	*at = ',';
	at += last != '{';
	*at++ = '"';
	at = mempcpy(mempcpy(at, key, size), "\":", 2);
	out->used = at - out->buffer;
}

/* @text is a number or a word of JSON, or what opens an object or an array. */
static __always_inline void json_raw(struct output *out, const char *key, const char *text)
{
	json_key(out, key);
	output_string(out, text);
}

static __always_inline void json_object(struct output *out, const char *key)
{
	json_raw(out, key, "{");
}

static inline void json_object_end(struct output *out)
{
	output_char(out, '}');
}

static __always_inline void json_array(struct output *out, const char *key)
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

static __always_inline void json_null(struct output *out, const char *key)
{
	json_raw(out, key, "null");
}

static inline void json_bool(struct output *out, const char *key, bool value)
{
	json_raw(out, key, value ? "true" : "false");
}

static __always_inline void json_unsigned(struct output *out, const char *key, uint64_t value)
{
	json_key(out, key);
	output_unsigned(out, value);
}

static __always_inline void json_signed(struct output *out, const char *key, int64_t value)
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
static __always_inline void json_hex(struct output *out, const char *key, uint64_t value)
{
	json_raw(out, key, "\"");
	output_hex(out, value);
	output_char(out, '"');
}

static __always_inline void json_bytes(struct output *out, const char *key, const char *bytes,
				       size_t size)
{
	json_key(out, key);
	escape_json(out, bytes, size);
}

/* NULL becomes null. */
static __always_inline void json_string(struct output *out, const char *key, const char *string)
{
	if (string)
		json_bytes(out, key, string, strlen(string));
	else
		json_null(out, key);
}

#endif
