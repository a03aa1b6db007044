// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "symbols/kallsyms.h"

/* kallsyms gives no sizes. An address this far past a symbol is in code that has none. */
#define LARGEST_FUNCTION (256 * 1024)

static int append(struct kallsyms *table, size_t *capacity, uint64_t address, const char *name)
{
	struct symbol *symbols = table->symbols;

	if (table->count == *capacity) {
		*capacity = *capacity ? *capacity * 2 : 1024;
		symbols = reallocarray(symbols, *capacity, sizeof(*symbols));
		if (!symbols)
			return -ENOMEM;
		table->symbols = symbols;
	}
	symbols[table->count].address = address;
	symbols[table->count].name = strdup(name);
	if (!symbols[table->count].name)
		return -ENOMEM;
	table->count++;
	return 0;
}

static int read_functions(struct kallsyms *table, FILE *file)
{
	size_t capacity = 0;
	char line[1024];
	int err = 0;

	while (!err && fgets(line, sizeof(line), file)) {
		char *rest = line;
		const char *number = strsep(&rest, " "), *type = strsep(&rest, " ");
		const char *name = strsep(&rest, "\t\n");
		uint64_t address;

		if (!name || !*name || !*type || !strchr("tTwW", *type))
			continue;
		/* Under kptr_restrict, every address reads as zero. */
		if (!number_parse(number, 16, &address) && address)
			err = append(table, &capacity, address, name);
	}
	return !err && ferror(file) ? -EIO : err;
}

/* Of the names of one address, those with fewer leading underscores are better known. */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (int)strspn(a->name, "_") - (int)strspn(b->name, "_") ?: strcmp(a->name, b->name);
}

static bool is_probed(const char *name, const char *events)
{
	for (const char *colon = events; colon && (colon = strchr(colon, ':')); colon++) {
		size_t length = strlen(name);

		if (!strncmp(colon + 1, name, length) && strchr(",+(", colon[1 + length]))
			return true;
	}
	return false;
}

/* Keeps one name for each address. */
static void drop_aliases(struct kallsyms *table, const char *events)
{
	struct symbol *symbols = table->symbols;
	size_t kept = 0, end;

	for (size_t first = 0; first < table->count; first = end) {
		size_t best = first;

		for (end = first + 1; end < table->count; end++) {
			if (symbols[end].address != symbols[first].address)
				break;
			if (is_probed(symbols[end].name, events))
				best = end;
		}
		for (size_t i = first; i < end; i++) {
			if (i != best) {
				free(symbols[i].name);
				symbols[i].name = NULL;
			}
		}
		symbols[kept++] = symbols[best];
	}
	table->count = kept;
}

/**
 * kallsyms_load() - fill an empty table
 * @table: the table; left empty on failure
 * @file: in the format of /proc/kallsyms
 * @events: an event list, or NULL; a function with several names gets the one that is used there
 *
 * Return: 0, -ENODATA if the file gives no addresses, or another negative errno.
 */
int kallsyms_load(struct kallsyms *table, FILE *file, const char *events)
{
	int err = read_functions(table, file);

	if (err || !table->count) {
		kallsyms_release(table);
		return err ?: -ENODATA;
	}
	qsort(table->symbols, table->count, sizeof(*table->symbols), compare_symbols);
	drop_aliases(table, events);
	return 0;
}

/**
 * kallsyms_find() - find the function that holds an address
 * @table: the table
 * @address: the address
 *
 * Return: the function, or NULL.
 */
const struct symbol *kallsyms_find(const struct kallsyms *table, uint64_t address)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->symbols[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || address - table->symbols[low - 1].address >= LARGEST_FUNCTION)
		return NULL;
	return &table->symbols[low - 1];
}

/**
 * kallsyms_release() - empty a table
 * @table: the table
 */
void kallsyms_release(struct kallsyms *table)
{
	for (size_t i = 0; i < table->count; i++)
		free(table->symbols[i].name);
	free(table->symbols);
	table->symbols = NULL;
	table->count = 0;
}
