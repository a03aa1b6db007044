// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "base/console.h"
#include "read/list/listing.h"
#include "read/mode.h"

/* Returns what follows "KIND:" at the start of @glob, or NULL. */
static const char *after_kind(const char *glob, const char *kind)
{
	size_t length = strlen(kind);

	return !strncmp(glob, kind, length) && glob[length] == ':' ? glob + length + 1 : NULL;
}

static int list_matches(struct listing *listing, const char *glob, struct error *error)
{
	static const char *const kernel[] = { "kprobe", "kretprobe", "function", "call", "graph" };
	static const char *const user[] = { "uprobe", "ucall" };
	const char *rest;

	for (size_t i = 0; i < ARRAY_SIZE(user); i++) {
		rest = after_kind(glob, user[i]);
		if (rest)
			return list_user_functions(listing, user[i], rest, error);
	}
	for (size_t i = 0; i < ARRAY_SIZE(kernel); i++) {
		rest = after_kind(glob, kernel[i]);
		if (rest) {
			list_kernel_functions(listing, kernel[i], *rest ? rest : "*");
			return 0;
		}
	}
	rest = after_kind(glob, "syscall");
	if (rest) {
		list_syscalls(listing, *rest ? rest : "*");
	} else if (after_kind(glob, "sample")) {
		rest = after_kind(glob, "sample");
		list_counters(listing, *rest ? rest : "*");
	} else if (strchr(glob, ':')) {
		list_trace_events(listing, glob);
	} else {
		list_groups(listing, glob);
		list_syscalls(listing, glob);
		list_trace_events(listing, glob);
		list_kernel_functions(listing, "kprobe", glob);
	}
	return 0;
}

static int list_run(const struct options *options, struct error *error)
{
	const char *glob = options->file;
	struct terminal terminal;
	struct listing listing = { .out = &terminal.out, .json = options->json };
	struct error cause;
	int err = 0;

	terminal_open(&terminal, !options->no_pager && !options->json);
	if (glob) {
		err = list_matches(&listing, glob, &cause);
		if (err)
			error_format(error, err, "%s: %s", glob, cause.text);
		else if (!listing.rows)
			err = error_set(error, -ENOENT, "%s: nothing matches; %s", glob,
					"a glob such as '*read*' matches part of a name");
	} else if (options->json) {
		list_groups(&listing, "*");
		list_syscalls(&listing, "*");
		list_trace_events(&listing, "*");
	} else {
		list_overview(&listing);
	}
	listing_finish(&listing);
	err = console_finish(&terminal, err, error);
	for (size_t i = 0; i < listing.unread_count; i++)
		console_note("%s", listing.unread[i].text);
	return err;
}

const struct mode list_mode = {
	.name = "list",
	.summary = "show what can be traced here; a GLOB after it lists the matches",
	.takes = TAKES_FILE,
	.run = list_run,
};
