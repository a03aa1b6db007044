/* SPDX-License-Identifier: GPL-2.0-only */
/* How the values of a probe are shown, as far as its format tells beyond their size and sign. */
#ifndef EVENT_SPELLING_H
#define EVENT_SPELLING_H

#include "event/field.h"

/* Where the values start in a probe's event. */
#define PROBE_FIRST_FETCH 32

/**
 * struct spelling - for one field; it points into the format
 * @label: the expression that the user typed, or else the field's name; untrusted bytes
 * @is_hex: whether it is a pointer, or of a type from x8 to x64
 * @is_bool: whether it is a bool
 * @names: for an enum, its names; or NULL
 */
struct spelling {
	struct bytes label;
	bool is_hex;
	bool is_bool;
	const struct tep_print_flag_sym *names;
};

struct event_type;

int spellings_create(struct event_type *type);
const char *spelling_find_name(const struct spelling *spelling, const struct field *field,
			       uint64_t value);

#endif
