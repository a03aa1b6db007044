/* SPDX-License-Identifier: GPL-2.0-only */
/* Foreseeing the numbers that libtraceevent will compute from a print format. */
#ifndef EVENT_PRINT_VALUE_H
#define EVENT_PRINT_VALUE_H

#include "event/field.h"

/**
 * struct print_input - what is to be printed
 * @format: its type, whose fields are known to lie within it
 * @event: its bytes; with NULL data, any event of the type
 */
struct print_input {
	const struct tep_event *format;
	struct bytes event;
};

const struct tep_format_field *print_find_field(const struct print_input *input, const char *name);
bool print_extent(const struct print_input *input, const struct tep_format_field *format,
		  uint64_t *size);
bool print_value(const struct print_input *input, const struct tep_print_arg *arg, uint64_t *value);

#endif
