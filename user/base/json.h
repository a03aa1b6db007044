/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Members of a JSON object. Each is written with a comma before it, so whoever opens an object
 * writes its first member by hand. Keys are not escaped.
 */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/escape.h"

static inline void json_key(struct output *out, const char *key)
{
	output_string(out, ",\"");
	output_string(out, key);
	output_string(out, "\":");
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

static inline void json_hex_value(struct output *out, uint64_t value)
{
	output_char(out, '"');
	output_hex(out, value);
	output_char(out, '"');
}

static inline void json_hex(struct output *out, const char *key, uint64_t value)
{
	json_key(out, key);
	json_hex_value(out, value);
}

/* NULL becomes null. */
static inline void json_string_value(struct output *out, const char *string)
{
	if (string)
		escape_json(out, string, strlen(string));
	else
		output_string(out, "null");
}

static inline void json_string(struct output *out, const char *key, const char *string)
{
	json_key(out, key);
	json_string_value(out, string);
}

#endif
