// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "base/console.h"
#include "base/item.h"
#include "read/list/listing.h"
#include "read/mode.h"

static int list_matches(struct listing *listing, const char *glob, struct error *error)
{
	const struct item_traits *kind = &item_traits[item_kind_of(glob)];
	const char *colon = strchr(glob, ':'), *rest = colon && colon[1] ? colon + 1 : "*";

	if (!colon) {
		list_groups(listing, glob);
		list_syscalls(listing, glob);
		list_trace_events(listing, glob);
		list_kernel_functions(listing, item_traits[ITEM_KPROBE].name, glob);
	} else if (kind->takes == ARGUMENT_PROGRAM) {
		return list_user_functions(listing, kind->name, colon + 1, error);
	} else if (kind->takes == ARGUMENT_KERNEL) {
		list_kernel_functions(listing, kind->name, rest);
	} else if (kind->takes == ARGUMENT_SYSCALL) {
		list_syscalls(listing, rest);
	} else if (kind->takes == ARGUMENT_COUNTER) {
		list_counters(listing, rest);
	} else {
		list_trace_events(listing, glob);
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
