// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdio.h>

#include "base/json.h"
#include "base/units.h"
#include "report/table.h"

#define GUTTER 2

static void write_cell(struct table *table, const struct column *column, const char *text)
{
	output_spaces(table->out, table->padding + (table->cells++ ? GUTTER : 0));
	if (column->width > 0)
		output_spaces(table->out, column->width - (int)strlen(text));
	table->padding = -column->width - escape_string(table->out, text);
	if (table->padding < 0)
		table->padding = 0;
}

static void end_row(struct table *table)
{
	if (table->cells)
		output_char(table->out, table->request->json ? '}' : '\n');
	table->next = table->columns;
	table->cells = 0;
	table->padding = 0;
}

/* @key names the array in the JSON object that is open. */
void table_begin(struct table *table, struct output *out, const struct request *request,
		 const char *key, const struct column *columns)
{
	*table = (struct table){ .out = out, .request = request, .columns = columns };
	if (request->json) {
		json_key(out, key);
		output_char(out, '[');
		return;
	}
	output_color(out, COLOR_BOLD);
	for (; columns->title || columns->key; columns++)
		if (columns->title)
			write_cell(table, columns, columns->title);
	output_color(out, COLOR_NONE);
}

/* Starts a row, unless people have been shown enough. */
bool table_row(struct table *table)
{
	const struct request *request = table->request;

	end_row(table);
	if (request->json && table->rows)
		output_char(table->out, ',');
	return ++table->rows <= request->top || !request->top || request->json;
}

void table_end(struct table *table)
{
	const struct request *request = table->request;

	end_row(table);
	if (request->json) {
		output_char(table->out, ']');
	} else if (request->top && table->rows > request->top) {
		output_string(table->out, "... and ");
		output_unsigned(table->out, table->rows - request->top);
		output_string(table->out, " more; --top 0 shows all\n");
	}
}

bool table_json_value(struct table *table)
{
	const struct column *column = table->next++;

	if (!table->request->json || !column->key)
		return false;
	output_string(table->out, table->cells++ ? ",\"" : "{\"");
	output_string(table->out, column->key);
	output_string(table->out, "\":");
	return true;
}

/* Writes a cell as @text, or returns true if the caller must write its value in JSON. */
static bool put(struct table *table, const char *text)
{
	if (!table->request->json && table->next->title)
		write_cell(table, table->next, text);
	return table_json_value(table);
}

void table_text(struct table *table, const char *text)
{
	if (put(table, text ?: "-"))
		json_string(table->out, NULL, text);
}

void table_none(struct table *table)
{
	table_text(table, NULL);
}

void table_number(struct table *table, int64_t number)
{
	char text[24];

	snprintf(text, sizeof(text), "%" PRId64, number);
	if (put(table, text))
		output_string(table->out, text);
}

void table_duration(struct table *table, uint64_t ns)
{
	if (put(table, units_duration(ns).text))
		output_unsigned(table->out, ns);
}

void table_time(struct table *table, uint64_t ns)
{
	if (put(table, units_time(ns).text))
		output_unsigned(table->out, ns);
}

void table_share(struct table *table, double share)
{
	char text[32];

	snprintf(text, sizeof(text), table->request->json ? "%.6g" : "%.1f%%",
		 table->request->json ? share : 100 * share);
	if (put(table, text))
		output_string(table->out, text);
}

/* Whether the recording has a trace event's format, which it has only if that was asked for. */
bool section_has_type(const struct pass *pass, const char *system, const char *name)
{
	const struct type_table *types = timeline_types(pass->timeline);

	for (const struct event_type *type = types->types; type < types->types + types->count;
	     type++)
		if (type->kind != EVENT_OTHER && !strcmp(type->system, system) &&
		    !strcmp(type->name, name))
			return true;
	return false;
}

/* Begins a table and returns true; or if there is a @lack, states that in the table's place. */
bool section_open(struct sections *sections, struct table *table, const char *key,
		  const char *heading, const struct column *columns, const char *lack)
{
	struct output *out = sections->out;
	bool is_json = sections->request->json;

	if (!is_json) {
		output_string(out, sections->count ? "\n" : "");
		report_heading(out, heading);
	}
	sections->keys[sections->count] = key;
	sections->lacks[sections->count++] = lack;
	if (!lack) {
		table_begin(table, out, sections->request, key, columns);
	} else if (is_json) {
		json_string(out, key, NULL);
	} else {
		output_string(out, "Not known: ");
		output_string(out, lack);
		output_string(out, ".\n");
	}
	return !lack;
}

void section_flag(struct table *table, bool value)
{
	if (!table->request->json)
		table_text(table, value ? "yes" : "no");
	else if (table_json_value(table))
		output_string(table->out, value ? "true" : "false");
}

/* In JSON, "missing" gives the reason for each table that is null. */
void sections_end(struct sections *sections)
{
	struct output *out = sections->out;
	const char *comma = "";

	if (!sections->request->json)
		return;
	json_key(out, "missing");
	output_char(out, '{');
	for (size_t i = 0; i < sections->count; i++) {
		if (!sections->lacks[i])
			continue;
		output_string(out, comma);
		json_string(out, NULL, sections->keys[i]);
		output_char(out, ':');
		json_string(out, NULL, sections->lacks[i]);
		comma = ",";
	}
	output_char(out, '}');
}
