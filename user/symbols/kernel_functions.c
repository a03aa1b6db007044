// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "symbols/kallsyms.h"
#include "symbols/kernel_functions.h"

#define TEXT_LIMIT (256 * 1024 * 1024)
#define NAME_SIZE 512

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static size_t count_lines(const char *text)
{
	size_t count = 1;

	for (; (text = strchr(text, '\n')); text++)
		count++;
	return count;
}

/* The bytes before a function have a name of their own. */
bool kernel_function_is_padding(const char *name)
{
	return starts_with(name, "__pfx_") || starts_with(name, "__cfi_");
}

/* "ADDRESS TYPE NAME\t[MODULE]" */
static bool parse_line(char *line, struct kernel_function *function)
{
	const char *number = strsep(&line, " "), *type = strsep(&line, " ");

	if (!line || !*type || !strchr("tTwW", *type))
		return false;
	function->address = strtoull(number, NULL, 16);
	function->name = strsep(&line, "\t");
	function->module = "";
	if (line && *line++ == '[')
		function->module = strsep(&line, "]");
	/* arm64 marks the start of code with $x. The last two are generated at run time. */
	return function->address && *function->name != '$' &&
	       !kernel_function_is_padding(function->name) &&
	       strcmp(function->module, "bpf") != 0 &&
	       !starts_with(function->module, "__builtin__");
}

/* The names lie in one text, so aliases keep the kernel's order. */
static int compare_addresses(const void *left, const void *right)
{
	const struct kernel_function *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (a->name > b->name) - (a->name < b->name);
}

void kernel_functions_sort(struct kernel_functions *table)
{
	if (table->count)
		qsort(table->functions, table->count, sizeof(*table->functions), compare_addresses);
}

static void mark_lasting_obstacles(struct kernel_functions *table)
{
	uint64_t text_end = UINT64_MAX;

	for (size_t i = 0; i < table->count; i++) {
		struct kernel_function *function = &table->functions[i];

		/* On arm64, _etext is not listed as text. */
		if (!*function->module &&
		    (!strcmp(function->name, "_etext") || !strcmp(function->name, "_sinittext")))
			text_end = function->address;
		/* kallsyms still lists the __init and __exit sections, which follow the text. */
		if (!*function->module && function->address >= text_end)
			function->obstacle = OBSTACLE_GONE;
		else if (!strcmp(function->module, "ktracer"))
			function->obstacle = OBSTACLE_OWN;
	}
}

/**
 * kernel_functions_load() - fill an empty table
 * @table: the table, which needs releasing after a failure too
 * @path: a file in the format of /proc/kallsyms
 *
 * Return: 0, -ENODATA if the file gives no addresses, or another negative errno.
 */
int kernel_functions_load(struct kernel_functions *table, const char *path)
{
	size_t size;
	int err = kallsyms_read(path, &table->text, &size);

	if (err)
		return err;
	table->functions = calloc(count_lines(table->text), sizeof(*table->functions));
	if (!table->functions)
		return -ENOMEM;
	for (char *rest = table->text; rest;)
		table->count += parse_line(strsep(&rest, "\n"), &table->functions[table->count]);
	kernel_functions_sort(table);
	mark_lasting_obstacles(table);
	return table->count ? 0 : -ENODATA;
}

static size_t first_from(const struct kernel_functions *table, uint64_t address)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->functions[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Takes note of debugfs's kprobes/blacklist, whose lines start "0xSTART-0xEND". */
int kernel_functions_mark_blacklisted(struct kernel_functions *table, const char *path)
{
	size_t size;
	char *text;
	int err = file_load(AT_FDCWD, path, TEXT_LIMIT, &text, &size);

	for (char *rest = text; rest;) {
		char *line = strsep(&rest, "\n");
		uint64_t start = strtoull(line, &line, 16);
		uint64_t end = *line == '-' ? strtoull(line + 1, NULL, 16) : 0;

		for (size_t i = first_from(table, start);
		     i < table->count && table->functions[i].address < end; i++)
			if (!table->functions[i].obstacle)
				table->functions[i].obstacle = OBSTACLE_BLACKLISTED;
	}
	free(text);
	return err;
}

/* Returns how many names the function has whose first name is at index @first. */
size_t kernel_functions_aliases(const struct kernel_functions *table, size_t first)
{
	size_t end = first + 1;

	while (end < table->count &&
	       table->functions[end].address == table->functions[first].address)
		end++;
	return end - first;
}

/* Returns where the next function starts, but no more than @most bytes after @function does. */
uint64_t kernel_functions_end(const struct kernel_functions *table,
			      const struct kernel_function *function, uint64_t most)
{
	const size_t next = first_from(table, function->address + 1);

	if (next < table->count && table->functions[next].address - function->address < most)
		return table->functions[next].address;
	return function->address + most;
}

/* A module may have gone since its functions were read. Then the list says nothing of them. */
static bool has_module_of(struct hsearch_data *listed, const struct kernel_function *function)
{
	char word[NAME_SIZE];
	ENTRY *found;

	snprintf(word, sizeof(word), "[%s]", function->module);
	return !*function->module || hsearch_r((ENTRY){ .key = word }, FIND, &found, listed);
}

static void mark_unlisted(struct kernel_functions *table, struct hsearch_data *listed)
{
	for (size_t first = 0, count; first < table->count; first += count) {
		struct kernel_function *names = &table->functions[first];
		ENTRY *found = NULL;

		count = kernel_functions_aliases(table, first);
		for (size_t i = 0; i < count && !found; i++)
			hsearch_r((ENTRY){ .key = (char *)names[i].name }, FIND, &found, listed);
		if (found || !has_module_of(listed, names))
			continue;
		for (size_t i = 0; i < count; i++) {
			names[i].is_untraceable = true;
			names[i].obstacle = names[i].obstacle ?: OBSTACLE_UNTRACEABLE;
		}
	}
}

/* Takes note of tracefs's available_filter_functions, which has one name for each function. */
int kernel_functions_mark_traceable(struct kernel_functions *table, const char *path)
{
	struct hsearch_data listed = {};
	size_t size;
	char *text;
	int err = file_load(AT_FDCWD, path, TEXT_LIMIT, &text, &size);

	if (err)
		return err;
	if (!hcreate_r(2 * count_lines(text), &listed)) {
		free(text);
		return -ENOMEM;
	}
	for (char *rest = text; rest;) {
		char *line = strsep(&rest, "\n");
		ENTRY *entered;

		hsearch_r((ENTRY){ .key = strsep(&line, " ") }, ENTER, &entered, &listed);
		if (line)
			hsearch_r((ENTRY){ .key = line }, ENTER, &entered, &listed);
	}
	mark_unlisted(table, &listed);
	hdestroy_r(&listed);
	free(text);
	return 0;
}

/*
 * A clone also matches by the name in its source. A ".cold" part is entered by a jump, with its
 * function's frame on the stack, so nothing but its full name selects it.
 */
bool kernel_function_matches(const struct kernel_function *function, const char *glob)
{
	const char *name = function->name, *suffix;
	char stem[NAME_SIZE];

	if (strncmp(glob, name, strcspn(glob, "*?[")) != 0)
		return false;
	suffix = strchr(name, '.');
	if (suffix && strstr(suffix, ".cold"))
		return !strcmp(glob, name);
	if (!fnmatch(glob, name, 0))
		return true;
	if (!suffix || suffix - name >= NAME_SIZE)
		return false;
	*(char *)mempcpy(stem, name, suffix - name) = '\0';
	return !fnmatch(glob, stem, 0);
}

void kernel_functions_release(struct kernel_functions *table)
{
	free(table->functions);
	free(table->text);
	*table = (struct kernel_functions){};
}
