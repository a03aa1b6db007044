// SPDX-License-Identifier: GPL-2.0-only
/* A syscall's arguments. */
#include "read/print.h"

/**
 * print_arguments() - show the registers of a syscall's entry, in hex
 * @view: the view
 * @event: the event
 */
void print_arguments(struct view *view, const struct event *event)
{
	const struct field *field = &event->type->roles[ROLE_ARGS];
	struct bytes args = event_bytes(event, ROLE_ARGS);

	for (size_t at = 0; at + field->width <= args.size; at += field->width) {
		uint64_t value = field_load(field, args.data + at);

		if (at)
			output_string(view->out, ", ");
		if (value < 10)
			output_char(view->out, '0' + value);
		else
			output_hex(view->out, value);
	}
}
