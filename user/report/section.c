// SPDX-License-Identifier: GPL-2.0-only
#include "base/json.h"
#include "report/section.h"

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
