// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's functions, for --list. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "capture/events/kernel.h"
#include "read/list/listing.h"

#define KALLSYMS "/proc/kallsyms"
#define BLACKLIST "/sys/kernel/debug/kprobes/blacklist"

static int compare_names(const void *left, const void *right)
{
	const struct kernel_function *a = left, *b = right;

	return strcmp(a->module, b->module) ?: strcmp(a->name, b->name);
}

/* @glob is [MODULE:]NAME. */
static bool matches(const struct kernel_function *function, const char *glob)
{
	const char *colon = strchr(glob, ':');
	char module[128];

	if (!colon)
		return kernel_function_matches(function, glob);
	snprintf(module, sizeof(module), "%.*s", (int)(colon - glob), glob);
	return kernel_function_matches(function, colon + 1) &&
	       !fnmatch(module, *function->module ? function->module : "vmlinux", 0);
}

/* Returns false if there is no BTF for the function to be in. */
static bool list_function(struct listing *listing, const char *kind, struct kernel_types *types,
			  const struct kernel_function *function)
{
	struct prototype prototype;
	int err = kernel_types_find(types, function->module, function->name, &prototype);
	char *declaration = err ? NULL : kernel_types_spell(&prototype, function->name);
	char name[1024];

	snprintf(name, sizeof(name), "%s:%s%s%s", kind, function->module,
		 *function->module ? ":" : "", function->name);
	listing_row(listing, "function", name, "prototype", declaration);
	free(declaration);
	return err != -ENODATA;
}

/* Reorders the table, which is of no use afterwards. */
static void list_table(struct listing *listing, const char *kind, const char *glob,
		       struct kernel *kernel)
{
	struct kernel_function *functions = kernel->table.functions;
	const char *untyped = NULL;
	size_t count = 0;
	char cause[128];

	for (size_t i = 0; i < kernel->table.count; i++)
		if (!functions[i].obstacle && matches(&functions[i], glob))
			functions[count++] = functions[i];
	qsort(functions, count, sizeof(*functions), compare_names);
	for (size_t i = 0; i < count && !listing->out->error; i++) {
		if (i && !compare_names(&functions[i - 1], &functions[i]))
			continue;
		if (!list_function(listing, kind, &kernel->types, &functions[i]))
			untyped = untyped ?: functions[i].module;
	}
	if (!untyped)
		return;
	snprintf(cause, sizeof(cause), "%s has no BTF (CONFIG_DEBUG_INFO_BTF)",
		 *untyped ? untyped : "the kernel");
	listing_miss(listing, *untyped ? "some prototypes" : "prototypes", cause);
}

void list_kernel_functions(struct listing *listing, const char *kind, const char *glob)
{
	struct kernel kernel = {};
	struct expansion expansion = { .kernel = &kernel };
	int err = kernel_functions_load(&kernel.table, KALLSYMS);
	struct error error;

	if (err == -ENODATA)
		error_format(&error, err, KALLSYMS " hides its addresses; %s",
			     geteuid() ? "run this with sudo" :
					 "set sysctl kernel.kptr_restrict to 1");
	else if (err)
		error_format(&error, err, KALLSYMS ": %m");
	if (err) {
		listing_miss(listing, "kernel functions", error.text);
	} else {
		/* Without these, the list only has a few functions that a probe is refused on. */
		kernel_functions_mark_blacklisted(&kernel.table, BLACKLIST);
		kernel_learn_traceable(&expansion);
		list_table(listing, kind, glob, &kernel);
	}
	kernel_types_release(&kernel.types);
	kernel_functions_release(&kernel.table);
}
