// SPDX-License-Identifier: GPL-2.0-only
/* Events that have no printer of their own. */
#include "read/text/print.h"

static void print_field(struct view *view, const struct event *event, const struct field *field)
{
	struct output *out = view->out;
	struct bytes content;

	field_locate(field, event->data, event->size, &content);
	output_char(out, ' ');
	output_string(out, field->name);
	output_char(out, '=');
	if (field->is_string) {
		print_bytes(view, content);
		return;
	}
	for (size_t at = 0; at + field->width <= content.size; at += field->width) {
		int64_t value = field_load(field, content.data + at);

		if (at)
			output_char(out, ',');
		if (field->is_address)
			output_hex(out, value);
		else if (field->is_signed)
			output_signed(out, value);
		else
			output_unsigned(out, value);
	}
}

/**
 * print_other() - show an event by its own print format, or failing that as a list of fields
 * @view: the view
 * @event: the event
 */
void print_other(struct view *view, const struct event *event)
{
	const struct event_type *type = event->type;

	output_string(view->out, type->name);
	output_char(view->out, ':');
	if (event_describe(event, &view->scratch)) {
		output_char(view->out, ' ');
		escape_text(view->out, view->scratch.buffer, view->scratch.len);
		return;
	}
	output_string(view->out, " [fields]");
	for (size_t i = 0; i < type->field_count; i++)
		print_field(view, event, &type->fields[i]);
}
