// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's own trace events: SYSTEM:EVENT with globs on both sides, and the groups that are
 * made of them. No other file uses libtracefs.
 */
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracefs.h>
#include <unistd.h>

#include <ktracer/capture.h>

#include "arch/calls.h"
#include "base/file.h"
#include "base/identifier.h"
#include "base/nearest.h"
#include "capture/events/expansion.h"
#include "capture/events/probe_format.h"
#include "capture/events/trace_events.h"
#include "event/field.h"
#include "source/debugfs/folder.h"
#include "source/formats.h"

#define ID_LINE "\nID: "

#define FORMATS_MAX (64 << 20)
#define FULL_NAME_SIZE (2 * NAME_MAX + 2)

/* The records of the kernel's own tracers, which are no trace events though they have formats. */
#define TRACERS_SYSTEM "ftrace"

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

/* A line is: 0xADDRESS : "TEXT". The kernel escapes quotes in it, but not backslashes. */
static void write_string(FILE *out, const char *line)
{
	const char *text = strstr(line, " : \"");

	if (text && !strstr(text, "\\\""))
		fprintf(out, ", { %.*s, %s }", (int)(text - line), line, strchr(text, '"'));
}

/*
 * Adds the constant strings that events point to. They travel as a format, so that every recording
 * which has the events' formats has them too.
 */
static int define_strings(struct expansion *expansion, struct error *error)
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

/* The events of one item. */
struct selection {
	struct expansion *expansion;
	const struct item *item;
	struct error *error;
	char *natives; /* The module's own formats, without those that readers defined. */
	const char *flags; /* More flags for the module's items, or NULL. */
	bool is_optional; /* An event that is refused is only left out. */
	bool needs_strings; /* An event has a pointer that it may print with "%s". */
	size_t count;
};

static int load_natives(struct selection *selection)
{
	size_t size;
	int err = folder_load("formats", FORMATS_MAX, &selection->natives, &size, selection->error);

	if (err)
		return err;
	for (char *at = selection->natives; (at = strstr(at, ID_LINE)); at++) {
		unsigned long id = strtoul(at + strlen(ID_LINE), NULL, 10);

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

/* Returns the type that the event has in the recording, or a negative errno. @id is tracefs's. */
static int define_event(struct selection *selection, const char *system, const char *name,
			unsigned long *id)
{
	char *text = tracefs_event_file_read(NULL, system, name, "format", NULL);
	char *body = text ? strstr(text, ID_LINE) : NULL;
	struct error *error = selection->error;
	int type;

	if (!text)
		return error_set(error, -ENOENT, "%s:%s: tracefs has no format for it", system,
				 name);
	if (body && has_readable_fields(system, text)) {
		*id = strtoul(body + strlen(ID_LINE), &body, 10);
		selection->needs_strings |= !!strstr(body, "char * ");
		type = expansion_define(selection->expansion, system, name, body + 1, error);
	} else {
		type = error_set(error, -EBADMSG, "%s:%s: libtraceevent cannot parse its fields",
				 system, name);
	}
	free(text);
	return type;
}

static int add_event(struct selection *selection, const char *system, const char *name)
{
	struct expansion *expansion = selection->expansion;
	char label[FULL_NAME_SIZE];
	unsigned long id = 0;
	int type;

	snprintf(label, sizeof(label), "%s:%s", system, name);
	selection->count++;
	if (is_native(selection, system, name))
		return expansion_add(expansion, selection->item, label, selection->error, "%s",
				     strcmp(system, "raw_syscalls") ? label : "syscalls");
	type = define_event(selection, system, name, &id);
	if (selection->is_optional && (type == -ENOENT || type == -EBADMSG))
		return expansion_skip(expansion, label, "its format cannot be read",
				      selection->error);
	if (type < 0)
		return type;
	return expansion_add(expansion, selection->item, label, selection->error,
			     "event:%lu@%d%s%s%s", id, type,
			     strcmp(system, "syscalls") ? "" : "+targets",
			     selection->is_optional ? "+optional" : "", selection->flags ?: "");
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
	return define_strings(selection->expansion, selection->error);
}

int expand_trace_events(struct expansion *expansion, const struct item *item, struct error *error)
{
	struct selection selection = { expansion, item, error,
				       .is_optional = strpbrk(item->text, "*?[") };
	char **systems;
	int err;

	if (!strcmp(item->name, TRACERS_SYSTEM))
		return error_set(error, -EINVAL,
				 "%s: only the kernel's own tracers write these; %s", item->text,
				 "try function:GLOB or graph:FUNC");
	err = load_natives(&selection);
	if (err)
		return err;
	/* The module's own events need no tracefs. It refuses those that have no hook by name. */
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

/* One of a group's events. @flags are for its item, unless the module has a hook of its own. */
struct member {
	const char *system;
	const char *name;
	const char *flags;
};

/* Frees are taken from all tasks, since any task may free what a target allocated. */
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
		struct selection selection = { expansion, item, error, .flags = member->flags,
					       .is_optional = true };
		int err;

		if (!tracefs_event_file_exists(NULL, member->system, member->name, "format")) {
			expansion_note(expansion, "%s: this kernel has no %s:%s", item->text,
				       member->system, member->name);
			continue;
		}
		err = load_natives(&selection);
		err = err ?: add_event(&selection, member->system, member->name);
		err = finish_selection(&selection, err);
		if (err)
			return err;
		has_any = true;
	}
	if (has_any)
		return 0;
	return error_set(error, -ENOENT, "%s: tracefs lists none of its events; %s", item->text,
			 "it needs root, CONFIG_EVENT_TRACING and no lockdown");
}

/* These two ways of freeing have no trace event. kfree_rcu() frees for certain, though later. */
static int add_silent_frees(struct expansion *expansion, const struct item *item,
			    struct error *error)
{
	static const char *const bulk[] = { "__data_loc u64[] objects", NULL };
	static const char *const rcu[] = { "void * head", "void * ptr", NULL };
	const unsigned int first = call_argument_register(0), second = call_argument_register(1);
	int type = probe_format_plain(expansion, "kmem", "bulk_free", bulk,
				      "\"%u bytes of pointers\", __get_dynamic_array_len(objects)",
				      error);

	if (type >= 0)
		type = expansion_add(expansion, item, "memory: kmem_cache_free_bulk", error,
				     "kprobe:kmem_cache_free_bulk(r%u+0:a%u)@%d+all+optional",
				     call_argument_register(2), second, type);
	if (type >= 0)
		type = probe_format_plain(expansion, "kmem", "rcu_free", rcu,
					  "\"head=%p ptr=%p\", REC->head, REC->ptr", error);
	if (type < 0)
		return type;
	return expansion_add(expansion, item, "memory: kvfree_call_rcu", error,
			     "kprobe:kvfree_call_rcu(r%u:8,r%u:8)@%d+all+optional", first, second,
			     type);
}

int expand_memory(struct expansion *expansion, const struct item *item, struct error *error)
{
	return add_members(expansion, item, memory_members, error) ?:
		       add_silent_frees(expansion, item, error);
}

/* Interrupts and wake-ups tell what ended each idle period. */
int expand_power(struct expansion *expansion, const struct item *item, struct error *error)
{
	int err = add_members(expansion, item, power_members, error);

	expansion->wants_energy = true;
	err = err ?: expansion_add(expansion, item, item->text, error, "irq");
	return err ?: expansion_add(expansion, item, item->text, error, "sched");
}

int trace_events_available(char **text, struct error *error)
{
	const char *folder = tracefs_tracing_dir();
	char path[PATH_MAX];
	size_t size;
	int err = -ENOENT;

	if (folder) {
		snprintf(path, sizeof(path), "%s/available_events", folder);
		err = file_load(AT_FDCWD, path, FORMATS_MAX, text, &size);
	}
	if (!err)
		return 0;
	return error_set(error, err, "tracefs: %m; %s",
			 geteuid() ? "only root may read it: run this with sudo" :
				     "it needs CONFIG_EVENT_TRACING and no lockdown");
}
