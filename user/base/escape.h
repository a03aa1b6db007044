/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing untrusted bytes, so that they can neither drive a terminal nor break a JSON document. */
#ifndef BASE_ESCAPE_H
#define BASE_ESCAPE_H

#include "base/output.h"

int escape_text(struct output *out, const char *bytes, size_t size);
void escape_json(struct output *out, const char *bytes, size_t size);
char *escape_utf8(const char *bytes, size_t size);

static inline int escape_string(struct output *out, const char *string)
{
	return escape_text(out, string, strlen(string));
}

#endif
