// SPDX-License-Identifier: GPL-2.0-only
/* Probes and trees of calls. */
#include "base/units.h"
#include "read/text/print.h"
#include "timeline/probe.h"

#define INDENT 2

void print_indent(struct view *view, const struct event *event)
{
	output_spaces(view->out, INDENT * event->depth);
}

static void print_name(struct view *view, const struct event *event)
{
	const char *name = probe_name(view->source, event);

	if (name)
		escape_string(view->out, name);
	else
		output_hex(view->out, event_number(event, ROLE_FUNCTION));
}

static void print_number(struct view *view, const struct argument *argument)
{
	const struct spelling *spelling = argument->spelling;
	int64_t value = argument->number;
	const char *name = spelling_find_name(spelling, argument->field, value);

	if (name)
		output_string(view->out, name);
	else if (spelling->is_bool)
		output_string(view->out, value ? "true" : "false");
	else if (spelling->is_hex)
		output_hex(view->out, value);
	else if (argument->field->is_signed)
		output_signed(view->out, value);
	else
		output_unsigned(view->out, value);
}

static void print_error(struct view *view, int64_t value)
{
	output_signed(view->out, value);
	output_string(view->out, " (");
	output_string(view->out, errno_name(value));
	output_char(view->out, ')');
}

/* A label comes from a print format, in which a register's % is doubled. */
static void print_label(struct view *view, struct bytes label)
{
	const char *percent;

	while ((percent = memmem(label.data, label.size, "%%", 2))) {
		escape_text(view->out, label.data, percent + 1 - label.data);
		label = (struct bytes){ percent + 2, label.data + label.size - percent - 2 };
	}
	print_bytes(view, label);
}

static void print_argument(struct view *view, const struct argument *argument)
{
	struct output *out = view->out;

	print_label(view, argument->spelling->label);
	output_char(out, '=');
	if (argument->is_missing) {
		output_char(out, '?');
	} else if (argument->field->is_string) {
		output_char(out, '"');
		print_bytes(view, argument->text);
		output_string(out, argument->is_cut ? "\"..." : "\"");
	} else if (argument->field->is_address && errno_name(argument->number)) {
		print_error(view, argument->number);
	} else {
		print_number(view, argument);
	}
}

bool print_has_arguments(const struct event *event)
{
	struct argument argument;
	size_t position = 0;

	return probe_next_argument(event, &position, &argument);
}

/* Writes nothing if the probe fetched nothing, as "()" would say that the function takes none. */
void print_probe_arguments(struct view *view, const struct event *event)
{
	struct argument argument;
	size_t position = 0;
	bool is_first = true;

	while (probe_next_argument(event, &position, &argument)) {
		output_string(view->out, is_first ? "(" : ", ");
		print_argument(view, &argument);
		is_first = false;
	}
	if (!is_first)
		output_char(view->out, ')');
}

/* In a tree, the caller is worth naming only if it is not the function above. */
void print_call(struct view *view, const struct event *event)
{
	print_indent(view, event);
	print_name(view, event);
	if (type_has(event->type, ROLE_SP)) {
		view->open_function = event->sequence;
		view->open_caller = 0;
		if (!event->call.is_from_parent && probe_knows_caller(view->source, event))
			view->open_caller = event_number(event, ROLE_CALLER);
	} else if (probe_knows_caller(view->source, event)) {
		print_caller(view, event_number(event, ROLE_CALLER));
	}
}

void print_caller(struct view *view, uint64_t address)
{
	output_string(view->out, " <- ");
	print_function(view, address, false);
}

void print_kprobe(struct view *view, const struct event *event)
{
	output_string(view->out, event->type->name);
	output_char(view->out, ' ');
	if (event->type->kind == EVENT_KPROBE)
		print_function(view, event_number(event, ROLE_FUNCTION), true);
	else
		print_name(view, event);
	print_probe_arguments(view, event);
}

/* Ends a line with what a function returned, and how long it took. */
void print_return(struct view *view, const struct event *event)
{
	struct argument result;
	bool has_result = probe_result(event, &result);

	output_string(view->out, has_result ? " = " : " returns");
	if (has_result && !result.spelling->names && errno_name(result.number))
		print_error(view, result.number);
	else if (has_result && event->type->has_untyped_result)
		print_result(view, result.number);
	else if (has_result)
		print_number(view, &result);
	print_duration(view, event);
}

void print_kretprobe(struct view *view, const struct event *event)
{
	output_string(view->out, event->type->name);
	output_char(view->out, ' ');
	print_name(view, event);
	print_return(view, event);
}

/* The line stays open, for the result. */
void print_call_enter(struct view *view, const struct event *event)
{
	print_indent(view, event);
	if (view_has_shown(view, event->call.twin))
		output_string(view->out, "... ");
	print_name(view, event);
	print_probe_arguments(view, event);
	view->open_entry = event->sequence;
}

void print_call_exit(struct view *view, const struct event *event)
{
	print_indent(view, event);
	output_string(view->out, "... ");
	print_name(view, event);
	print_return(view, event);
}
