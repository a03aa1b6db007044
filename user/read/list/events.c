// SPDX-License-Identifier: GPL-2.0-only
/* The groups, syscalls and trace events of --list. */
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/file.h"
#include "base/item.h"
#include "read/list/listing.h"
#include "source/debugfs/folder.h"
#include "syscalls/table.h"

#define LARGEST_FILE (16 << 20)
#define LINE_WIDTH 80

/**
 * struct names - a sorted list
 * @text: their storage
 * @names: the names
 * @count: how many
 */
struct names {
	char *text;
	const char **names;
	size_t count;
};

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void list_groups(struct listing *listing, const char *glob)
{
	for (const struct item_traits *kind = item_traits; kind < item_traits + ITEM_KINDS; kind++)
		if (kind->summary && !fnmatch(glob, kind->name, 0))
			listing_row(listing, "group", kind->name, "summary", kind->summary);
}

static int load_syscalls(struct syscall_table *table, struct error *error)
{
	int folder = folder_open(error), err;
	size_t size;
	char *text;

	if (folder < 0)
		return folder;
	err = file_load(folder, "syscalls", LARGEST_FILE, &text, &size) ?:
		      syscall_table_parse(table, text);
	close(folder);
	return err ? folder_explain(err, "syscalls", error) : 0;
}

void list_syscalls(struct listing *listing, const char *glob)
{
	const char *names[SYSCALL_ABIS * SYSCALL_NUMBERS];
	struct syscall_table table = {};
	struct error error;
	size_t count = 0;
	char name[128];

	if (load_syscalls(&table, &error))
		listing_miss(listing, "syscalls", error.text);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		names[count] = syscall_table_name(&table, i / SYSCALL_NUMBERS, i % SYSCALL_NUMBERS);
		if (names[count] && !fnmatch(glob, names[count], 0))
			count++;
	}
	qsort(names, count, sizeof(*names), compare_names);
	for (size_t i = 0; i < count; i++) {
		if (i && !strcmp(names[i], names[i - 1]))
			continue;
		snprintf(name, sizeof(name), "syscall:%s", names[i]);
		listing_row(listing, "syscall", name, NULL, NULL);
	}
	syscall_table_release(&table);
}

static int load_trace_events(struct names *events, struct error *error)
{
	const char *folder = tracefs_tracing_dir();
	char path[PATH_MAX];
	size_t size;
	int err = -ENOENT;

	if (folder) {
		snprintf(path, sizeof(path), "%s/available_events", folder);
		err = file_load(AT_FDCWD, path, LARGEST_FILE, &events->text, &size);
	}
	if (err)
		return error_set(error, err, "tracefs: %m; %s",
				 geteuid() ? "only root may read it: run this with sudo" :
					     "it needs CONFIG_EVENT_TRACING and no lockdown");
	events->names = calloc(size / 2 + 1, sizeof(*events->names));
	if (!events->names)
		return error_no_memory(error);
	for (char *rest = events->text, *line; (line = strsep(&rest, "\n"));)
		if (strchr(line, ':'))
			events->names[events->count++] = line;
	qsort(events->names, events->count, sizeof(*events->names), compare_names);
	return 0;
}

static void find_trace_events(struct listing *listing, struct names *events)
{
	struct error error;

	*events = (struct names){};
	if (load_trace_events(events, &error))
		listing_miss(listing, "trace events", error.text);
}

static void release_names(struct names *names)
{
	free(names->names);
	free(names->text);
}

/* A glob without a colon may match either the system or the event. */
static bool event_matches(const char *name, const char *glob)
{
	const char *colon = strchr(name, ':');
	char system[128];

	if (strchr(glob, ':'))
		return !fnmatch(glob, name, 0);
	snprintf(system, sizeof(system), "%.*s", (int)(colon - name), name);
	return !fnmatch(glob, system, 0) || !fnmatch(glob, colon + 1, 0);
}

void list_trace_events(struct listing *listing, const char *glob)
{
	struct names events;

	find_trace_events(listing, &events);
	for (size_t i = 0; i < events.count; i++)
		if (event_matches(events.names[i], glob))
			listing_row(listing, "event", events.names[i], NULL, NULL);
	release_names(&events);
}

static void write_systems(struct output *out, const struct names *events)
{
	size_t column = LINE_WIDTH;

	output_string(out, "\nSystems of the ");
	output_unsigned(out, events->count);
	output_string(out, " trace events");
	for (size_t i = 0; i < events->count; i++) {
		size_t length = strcspn(events->names[i], ":");

		if (i && !strncmp(events->names[i], events->names[i - 1], length + 1))
			continue;
		if (column + 1 + length > LINE_WIDTH) {
			output_string(out, "\n ");
			column = 1;
		}
		output_char(out, ' ');
		column += 1 + escape_text(out, events->names[i], length);
	}
	output_char(out, '\n');
}

/* Writes a line of the kinds after @first that take the same argument. */
static void write_alike(struct output *out, enum item_kind first)
{
	const char *separator = "    also ", *held = NULL;

	for (enum item_kind kind = first + 1; kind < ITEM_KINDS; kind++) {
		if (item_traits[kind].takes != item_traits[first].takes)
			continue;
		if (held) {
			output_format(out, "%s%s:", separator, held);
			separator = ", ";
		}
		held = item_traits[kind].name;
	}
	output_format(out, "%s%s:\n", *separator == ',' ? " and " : separator, held);
}

/* What a bare --list prints for people. */
void list_overview(struct listing *listing)
{
	struct output *out = listing->out;
	struct names events;

	output_string(out, "Groups\n");
	for (const struct item_traits *kind = item_traits; kind < item_traits + ITEM_KINDS; kind++)
		if (kind->summary)
			output_format(out, "  %-30s%s\n", kind->name, kind->summary);
	output_string(out, "\nSingle events                   List them with\n"
			   "  syscall:NAME                  ktrace-read --list 'syscall:*'\n"
			   "  SYSTEM:EVENT                  ktrace-read --list 'block:*'\n"
			   "  kprobe:FUNC[(ARGS)]           ktrace-read --list 'kprobe:vfs_*'\n");
	write_alike(out, ITEM_KPROBE);
	output_string(out,
		      "  uprobe:PATH:FUNC[(ARGS)]      ktrace-read --list 'uprobe:libc:*alloc'\n");
	write_alike(out, ITEM_UPROBE);
	output_string(out, "  sample:COUNTER/PERIOD         ktrace-read --list 'sample:*'\n"
			   "  any of the kernel's           ktrace-read --list '*fsync*'\n");
	find_trace_events(listing, &events);
	if (events.count)
		write_systems(out, &events);
	release_names(&events);
}
