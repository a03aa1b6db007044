// SPDX-License-Identifier: GPL-2.0-only
#include "base/json.h"
#include "read/json/probe.h"
#include "timeline/probe.h"

static void write_name(struct output *out, const char *name, uint64_t address)
{
	if (name)
		json_string(out, NULL, name);
	else
		json_hex(out, NULL, address);
}

/* Writes the name of the kernel function that holds an address, or failing that the address. */
void json_symbol(struct view *view, uint64_t address)
{
	const struct symbol *symbol = source_find_symbol(view->source, address);

	write_name(view->out, symbol ? symbol->name : NULL, address);
}

void json_probe_place(struct view *view, const struct event *event)
{
	uint64_t address = event_number(event, ROLE_FUNCTION);

	output_string(view->out, "\"func\":");
	write_name(view->out, probe_name(view->source, event), address);
	json_hex(view->out, "address", address);
}

void json_probe_function(struct view *view, const struct event *event)
{
	json_probe_place(view, event);
	json_key(view->out, "caller");
	if (probe_knows_caller(view->source, event))
		json_symbol(view, event_number(event, ROLE_CALLER));
	else
		json_string(view->out, NULL, NULL);
	if (type_has(event->type, ROLE_SP))
		json_unsigned(view->out, "depth", event->depth);
}

static void write_number(struct output *out, const struct argument *argument)
{
	int64_t value = argument->number;

	if (argument->spelling->is_bool)
		output_string(out, value ? "true" : "false");
	else if (argument->spelling->is_hex)
		json_hex(out, NULL, value);
	else if (argument->field->is_signed)
		output_signed(out, value);
	else
		output_unsigned(out, value);
}

/* An argument must not hide a key that every such event has. */
static void write_key(struct output *out, const struct field *field)
{
	static const char *const taken[] = { "func", "address", "depth", "cut" };

	output_char(out, '"');
	for (size_t i = 0; i < ARRAY_SIZE(taken); i++)
		if (!strcmp(field->name, taken[i]))
			output_string(out, "arg_");
	output_string(out, field->name);
	output_char(out, '"');
}

static void write_cut(struct output *out, const struct event *event)
{
	const char *separator = ",\"cut\":[";
	struct argument argument;
	size_t position = 0;

	while (probe_next_argument(event, &position, &argument)) {
		if (!argument.is_cut)
			continue;
		output_string(out, separator);
		write_key(out, argument.field);
		separator = ",";
	}
	output_char(out, ']');
}

void json_probe_entry(struct view *view, const struct event *event)
{
	struct output *out = view->out;
	struct argument argument;
	size_t position = 0;
	bool has_cut = false;

	json_probe_place(view, event);
	if (event->type->kind == EVENT_CALL_ENTER)
		json_unsigned(out, "depth", event->depth);
	while (probe_next_argument(event, &position, &argument)) {
		output_char(out, ',');
		write_key(out, argument.field);
		output_char(out, ':');
		if (argument.is_missing)
			json_string(out, NULL, NULL);
		else if (argument.field->is_string)
			escape_json(out, argument.text.data, argument.text.size);
		else
			write_number(out, &argument);
		has_cut |= argument.is_cut;
	}
	if (has_cut)
		write_cut(out, event);
}

void json_probe_return(struct view *view, const struct event *event)
{
	const char *error = errno_name(event_result(event));
	struct output *out = view->out;
	struct argument result;

	json_probe_place(view, event);
	if (event->type->kind == EVENT_CALL_EXIT)
		json_unsigned(out, "depth", event->depth);
	json_key(out, "ret");
	if (probe_result(event, &result))
		write_number(out, &result);
	else
		json_string(out, NULL, NULL);
	if (event->has_duration)
		json_unsigned(out, "duration_ns", event->duration);
	if (error)
		json_string(out, "errno", error);
}
