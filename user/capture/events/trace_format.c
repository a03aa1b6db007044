// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <tracefs.h>

#include "base/identifier.h"
#include "capture/events/trace_format.h"
#include "event/field.h"
#include "source/formats.h"

#define ID_LINE "\nID: "

/* A reader refuses a whole recording for one format whose fields it cannot take. */
static bool has_readable_fields(const char *system, const char *text)
{
	const char *end = strstr(text, "\nprint fmt: ");
	struct tep_handle *tep = tep_alloc();
	struct tep_event *format = NULL;
	struct field field;
	bool is_readable;

	tep_set_loglevel(TEP_LOG_NONE);
	if (tep && end)
		tep_parse_format(tep, &format, text, end + 1 - text, system);
	is_readable = format && identifier_is_valid(format->name);
	for (const struct tep_format_field *each = is_readable ? format->format.fields : NULL; each;
	     each = each->next)
		is_readable &= !field_init(&field, each);
	tep_free(tep);
	return is_readable;
}

/**
 * trace_format_define() - give an expansion the kernel's format of an event
 * @format: receives the result
 * @expansion: the expansion
 * @system: the event's system
 * @name: its name
 * @error: describes a failure
 *
 * Return: 0, -ENOENT if there is no such event, -EBADMSG if its format is beyond libtraceevent, or
 * another negative errno.
 */
int trace_format_define(struct trace_format *format, struct expansion *expansion,
			const char *system, const char *name, struct error *error)
{
	char *text = tracefs_event_file_read(NULL, system, name, "format", NULL);
	char *body = text ? strstr(text, ID_LINE) : NULL;

	if (!text)
		return error_set(error, -ENOENT, "%s:%s: tracefs has no format for it", system,
				 name);
	if (body && has_readable_fields(system, text)) {
		format->id = strtoul(body + strlen(ID_LINE), &body, 10);
		format->points_to_strings = strstr(body, "char * ");
		format->type = expansion_define(expansion, system, name, body + 1, error);
	} else {
		format->type = error_set(error, -EBADMSG,
					 "%s:%s: libtraceevent cannot parse its fields", system,
					 name);
	}
	free(text);
	return format->type < 0 ? format->type : 0;
}

/* A line is: 0xADDRESS : "TEXT". The kernel escapes quotes in it, but not backslashes. */
static void write_string(FILE *out, const char *line)
{
	const char *text = strstr(line, " : \"");

	if (text && !strstr(text, "\\\""))
		fprintf(out, ", { %.*s, %s }", (int)(text - line), line, strchr(text, '"'));
}

/**
 * trace_format_define_strings() - give an expansion the constant strings that events point to
 * @expansion: the expansion
 * @error: describes a failure
 *
 * They travel as a format, so that they are wherever the events' own are.
 *
 * Return: 0 or a negative errno.
 */
int trace_format_define_strings(struct expansion *expansion, struct error *error)
{
	char *lines = tracefs_instance_file_read(NULL, "printk_formats", NULL), *body = NULL;
	size_t size;
	FILE *out;
	int type;

	if (!lines)
		return 0;
	out = open_memstream(&body, &size);
	if (!out) {
		free(lines);
		return error_no_memory(error);
	}
	fputs("format:\n"
	      "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
	      "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
	      "\tfield:u64 address;\toffset:8;\tsize:8;\tsigned:0;\n\n"
	      "print fmt: \"%s\", __print_symbolic(REC->address, { 0, \"(null)\" }",
	      out);
	for (char *rest = lines; rest;)
		write_string(out, strsep(&rest, "\n"));
	fputs(")\n", out);
	type = fclose(out) ? error_no_memory(error) :
			     expansion_define(expansion, "ktracer", FORMATS_STRINGS, body, error);
	free(body);
	free(lines);
	return type < 0 ? type : 0;
}
