// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's own trace events: SYSTEM:EVENT with globs on both sides, and the groups that are
 * made of them. No other file uses libtracefs to record.
 */
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracefs.h>
#include <unistd.h>

#include <ktracer/capture.h>

#include "base/file.h"
#include "base/identifier.h"
#include "base/nearest.h"
#include "capture/events/expansion.h"
#include "event/field.h"
#include "source/debugfs/folder.h"
#include "source/formats.h"

#define ID_LINE "\nID: "

#define FORMATS_MAX (64 << 20)
#define FULL_NAME_SIZE (2 * NAME_MAX + 2)

/* The records of the kernel's own tracers, which are no trace events though they have formats. */
#define TRACERS_SYSTEM "ftrace"

/**
 * struct trace_format - a trace event whose format an expansion has
 * @id: its ID in tracefs
 * @type: its type in the recording
 * @points_to_strings: whether it has a pointer that it may print with "%s"
 */
struct trace_format {
	unsigned long id;
	int type;
	bool points_to_strings;
};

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
static int trace_format_define(struct trace_format *format, struct expansion *expansion,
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
static int trace_format_define_strings(struct expansion *expansion, struct error *error)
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

/**
 * struct selection - the events of one item
 * @expansion: takes them
 * @item: the item
 * @error: describes a failure
 * @natives: the module's formats file, up to the first format that a reader defined
 * @flags: more flags for the module's items, or NULL
 * @is_optional: whether an event that is refused is only left out
 * @needs_strings: whether any points to constant strings of the kernel
 * @count: how many there are
 */
struct selection {
	struct expansion *expansion;
	const struct item *item;
	struct error *error;
	char *natives;
	const char *flags;
	bool is_optional;
	bool needs_strings;
	size_t count;
};

static int load_natives(struct selection *selection)
{
	int folder = folder_open(selection->error), err;
	size_t size;

	if (folder < 0)
		return folder;
	err = file_load(folder, "formats", FORMATS_MAX, &selection->natives, &size);
	close(folder);
	if (err)
		return folder_explain(err, "formats", selection->error);
	for (char *at = selection->natives; (at = strstr(at, "\nID: ")); at++) {
		unsigned long id = strtoul(at + strlen("\nID: "), NULL, 10);

		if (id >= KTRACER_DEFINED_TYPE_MIN && id <= KTRACER_DEFINED_TYPE_MAX) {
			*at = '\0';
			break;
		}
	}
	return 0;
}

static bool is_native(const struct selection *selection, const char *system, const char *name)
{
	char head[2 * FULL_NAME_SIZE];

	snprintf(head, sizeof(head), "system: %s\nname: %s\nID: ", system, name);
	return strstr(selection->natives, head);
}

static int add_counter(struct selection *selection, const char *system, const char *name,
		       const char *label)
{
	struct expansion *expansion = selection->expansion;
	struct trace_format format;
	int err = trace_format_define(&format, expansion, system, name, selection->error);

	if (selection->is_optional && (err == -ENOENT || err == -EBADMSG))
		return expansion_skip(expansion, label, "its format cannot be read",
				      selection->error);
	if (err)
		return err;
	selection->needs_strings |= format.points_to_strings;
	return expansion_add(expansion, selection->item, label, selection->error,
			     "event:%lu@%d%s%s%s", format.id, format.type,
			     strcmp(system, "syscalls") ? "" : "+targets",
			     selection->is_optional ? "+optional" : "", selection->flags ?: "");
}

static int add_event(struct selection *selection, const char *system, const char *name)
{
	char label[FULL_NAME_SIZE];

	snprintf(label, sizeof(label), "%s:%s", system, name);
	selection->count++;
	if (!is_native(selection, system, name))
		return add_counter(selection, system, name, label);
	return expansion_add(selection->expansion, selection->item, label, selection->error, "%s",
			     strcmp(system, "raw_syscalls") ? label : "syscalls");
}

static int add_system(struct selection *selection, const char *system)
{
	char **names = tracefs_system_events(NULL, system);
	int err = 0;

	for (char **name = names; name && *name && !err; name++)
		if (!fnmatch(selection->item->argument, *name, 0))
			err = add_event(selection, system, *name);
	tracefs_list_free(names);
	return err;
}

/* Returns every SYSTEM:EVENT, for tracefs_list_free(). */
static char **list_events(char **systems)
{
	char **all = NULL, label[FULL_NAME_SIZE];

	for (; *systems; systems++) {
		char **names = tracefs_system_events(NULL, *systems);

		for (char **name = names; name && *name; name++) {
			snprintf(label, sizeof(label), "%s:%s", *systems, *name);
			all = tracefs_list_add(all, label) ?: all;
		}
		tracefs_list_free(names);
	}
	return all;
}

static int refuse_unknown(const struct item *item, char **systems, struct error *error)
{
	char **all = list_events(systems), wanted[FULL_NAME_SIZE];
	struct nearest events = { .wanted = wanted }, kinds = { .wanted = item->name };
	const char *hint = "; see --list, and load the module that has it first";
	bool has_system = false;

	snprintf(wanted, sizeof(wanted), "%s:%s", item->name, item->argument);
	for (char **each = all; each && *each; each++) {
		/* The right name in the wrong system is as good a guess as there is. */
		if (!strcmp(strchr(*each, ':') + 1, item->argument)) {
			events = (struct nearest){ .names = { *each }, .count = 1 };
			break;
		}
		nearest_offer(&events, *each);
	}
	for (; *systems; systems++) {
		has_system |= !fnmatch(item->name, *systems, 0);
		nearest_offer(&kinds, *systems);
	}
	if (events.count)
		hint = nearest_hint(&events);
	else if (!has_system && kinds.count)
		hint = nearest_hint(&kinds);
	error_format(error, -ENOENT, "%s: no such %s%s", item->text,
		     has_system ? "trace event" : "kind of probe or system of trace events", hint);
	tracefs_list_free(all);
	return -ENOENT;
}

static int add_matches(struct selection *selection, char **systems)
{
	const struct item *item = selection->item;
	int err = 0;

	for (char **system = systems; *system && !err; system++)
		if (!fnmatch(item->name, *system, 0) && strcmp(*system, TRACERS_SYSTEM) != 0)
			err = add_system(selection, *system);
	if (!err && !selection->count)
		return refuse_unknown(item, systems, selection->error);
	if (!err && !fnmatch(item->name, TRACERS_SYSTEM, 0) && !strcmp(item->argument, "*"))
		expansion_note(selection->expansion,
			       "%s: skipped ftrace:*, which only the kernel's own tracers write",
			       item->text);
	return err;
}

static int finish_selection(struct selection *selection, int err)
{
	free(selection->natives);
	if (err || !selection->needs_strings)
		return err;
	return trace_format_define_strings(selection->expansion, selection->error);
}

int expand_trace_events(struct expansion *expansion, const struct item *item, struct error *error)
{
	struct selection selection = {
		.expansion = expansion,
		.item = item,
		.error = error,
		.is_optional = strpbrk(item->text, "*?["),
	};
	char **systems;
	int err;

	if (!strcmp(item->name, TRACERS_SYSTEM))
		return error_set(error, -EINVAL,
				 "%s: only the kernel's own tracers write these; %s", item->text,
				 "try function:GLOB or graph:FUNC");
	err = load_natives(&selection);
	if (err)
		return err;
	/* These need no tracefs. The module's events that it does not hook by name, it refuses. */
	if (is_native(&selection, item->name, item->argument))
		return finish_selection(&selection,
					add_event(&selection, item->name, item->argument));

	systems = tracefs_event_systems(NULL);
	if (systems)
		err = add_matches(&selection, systems);
	else
		err = error_set(error, -ENOENT, "%s: tracefs lists no events; %s", item->text,
				"it needs root, CONFIG_EVENT_TRACING and no lockdown");
	tracefs_list_free(systems);
	return finish_selection(&selection, err);
}

/**
 * trace_events_add() - add a trace event to a list, if this kernel has it
 * @expansion: the list
 * @group: the user's item that stands for it
 * @system: the event's system
 * @name: its name
 * @flags: those of its item, such as "+targets+stack", unless the module has a hook of its own
 * @error: describes a failure
 *
 * If the kernel has the event but refuses it, it is skipped with a note.
 *
 * Return: 1 if it was added, 0 if the kernel lacks it, or a negative errno.
 */
static int trace_events_add(struct expansion *expansion, const struct item *group,
			    const char *system, const char *name, const char *flags,
			    struct error *error)
{
	struct selection selection = {
		.expansion = expansion,
		.item = group,
		.error = error,
		.flags = flags,
		.is_optional = true,
	};
	int err;

	if (!tracefs_event_file_exists(NULL, system, name, "format"))
		return 0;
	err = load_natives(&selection) ?: add_event(&selection, system, name);
	return finish_selection(&selection, err) ?: 1;
}

/**
 * struct member - one of a group's events; they end with an empty one
 * @system: its system
 * @name: its name
 * @flags: those of its item for the module
 */
struct member {
	const char *system;
	const char *name;
	const char *flags;
};

/* What a target allocates, anybody may free. */
static const struct member memory_members[] = {
	{ "exceptions", "page_fault_user", "+targets+stack" },
	{ "exceptions", "page_fault_kernel", "+targets+stack" },
	{ "kmem", "kmalloc", "+targets+stack+kernel" },
	{ "kmem", "kmem_cache_alloc", "+targets+stack+kernel" },
	{ "kmem", "mm_page_alloc", "+targets+stack+kernel" },
	{ "kmem", "kfree", "" },
	{ "kmem", "kmem_cache_free", "" },
	{ "kmem", "mm_page_free", "" },
	{},
};

static const struct member power_members[] = {
	{ "power", "cpu_idle", "" },
	{ "power", "cpu_frequency", "" },
	{ "timer", "timer_expire_entry", "" },
	{},
};

static int add_members(struct expansion *expansion, const struct item *item,
		       const struct member *member, struct error *error)
{
	bool has_any = false;

	if (item->wants_stack)
		return error_set(error, -EINVAL, "%s: this group chooses its own stacks; write %s",
				 item->text, item->name);
	for (; member->name; member++) {
		int added = trace_events_add(expansion, item, member->system, member->name,
					     member->flags, error);

		if (added < 0)
			return added;
		if (!added)
			expansion_note(expansion, "%s: this kernel has no %s:%s", item->text,
				       member->system, member->name);
		has_any |= added;
	}
	if (has_any)
		return 0;
	return error_set(error, -ENOENT, "%s: tracefs lists none of its events; %s", item->text,
			 "it needs root, CONFIG_EVENT_TRACING and no lockdown");
}

int expand_memory(struct expansion *expansion, const struct item *item, struct error *error)
{
	return add_members(expansion, item, memory_members, error);
}

/* Interrupts and wake-ups tell what ended each idle period. */
int expand_power(struct expansion *expansion, const struct item *item, struct error *error)
{
	int err = add_members(expansion, item, power_members, error);

	expansion->wants_energy = true;
	err = err ?: expansion_add(expansion, item, item->text, error, "irq");
	return err ?: expansion_add(expansion, item, item->text, error, "sched");
}
