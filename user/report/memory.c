// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "analysis/resources/memory.h"
#include "base/json.h"
#include "report/table.h"

/* A line for people has this many frames. */
#define FRAMES_SHOWN 5

static const struct column site_columns[] = {
	{ "GIVEN", "given_bytes", 10 }, { "ASKED", "asked_bytes", 10 },
	{ "COUNT", "count", 7 },	{ "KIND", "kind", -7 },
	{ "CERTAIN", "certain", -7 },	{ NULL, "function", 0 },
	{ "STACK", "stack", -1 },	{},
};

static const struct column fault_columns[] = {
	{ "FAULTS", "count", 10 },
	{ "TID", "tid", 7 },
	{ "TASK", "comm", -16 },
	{ "STACK", "stack", -1 },
	{},
};

static const char *const kind_names[] = {
	[MEMORY_KMALLOC] = "kmalloc",
	[MEMORY_SLAB] = "slab",
	[MEMORY_PAGES] = "pages",
};

static void write_json_stack(struct output *out, const struct stack_node *node, const char *only)
{
	output_char(out, '[');
	if (!node && only)
		json_string(out, NULL, only);
	for (; node && node->parent; node = node->parent) {
		json_string(out, NULL, node->function->name);
		output_string(out, node->parent->parent ? "," : "");
	}
	output_char(out, ']');
}

/* Innermost first. @only is the one frame that is known if there is no stack, or NULL. */
static void write_stack(struct table *table, const struct stack_node *node, const char *only)
{
	char text[FRAMES_SHOWN * 128] = "";
	size_t length = 0;

	if (table->request->json) {
		if (table_json_value(table))
			write_json_stack(table->out, node, only);
		return;
	}
	for (int i = 0; i <= FRAMES_SHOWN && node && node->parent; i++, node = node->parent)
		length += snprintf(text + length, sizeof(text) - length, "%s%.100s", i ? " < " : "",
				   i < FRAMES_SHOWN ? node->function->name : "...");
	table_text(table, length ? text : only);
}

static void write_sites(struct table *table, const struct memory *memory)
{
	map_for_each(const struct memory_site, site, &memory->sites) {
		if (!site->count || !table_row(table))
			continue;
		table_number(table, site->given);
		table_number(table, site->asked);
		table_number(table, site->count);
		table_text(table, kind_names[site->key.kind]);
		section_flag(table, !site->is_doubtful);
		table_text(table, site->key.function);
		write_stack(table, site->key.stack, site->key.function);
	}
	table_end(table);
}

static void write_faults(struct table *table, const struct memory *memory)
{
	map_for_each(const struct memory_faults, row, &memory->faults) {
		if (!row->count || !table_row(table))
			continue;
		table_number(table, row->count);
		table_number(table, row->tid);
		table_text(table, row->key.comm[0] ? row->key.comm : NULL);
		write_stack(table, row->key.stack, NULL);
	}
	table_end(table);
}

static bool has_allocations(const struct pass *pass)
{
	return section_has_type(pass, "kmem", "kmalloc") ||
	       section_has_type(pass, "kmem", "kmem_cache_alloc") ||
	       section_has_type(pass, "kmem", "mm_page_alloc");
}

static bool has_faults(const struct pass *pass)
{
	return section_has_type(pass, "exceptions", "page_fault_user") ||
	       section_has_type(pass, "exceptions", "page_fault_kernel");
}

/* Without its frees, all that was allocated would seem outstanding. */
static const char *lack_of_sites(const struct pass *pass)
{
	if (!has_allocations(pass))
		return "no kmem:kmalloc or kmem:kmem_cache_alloc events";
	if (!section_has_type(pass, "kmem", "kfree"))
		return "no kmem:kfree events";
	if (!section_has_type(pass, "kmem", "kmem_cache_free"))
		return "no kmem:kmem_cache_free events";
	if (section_has_type(pass, "kmem", "mm_page_alloc") &&
	    !section_has_type(pass, "kmem", "mm_page_free"))
		return "no kmem:mm_page_free events";
	return NULL;
}

static void write_certainty(struct output *out, const struct request *request, bool is_certain)
{
	if (request->json) {
		json_key(out, "certain");
		output_string(out, is_certain ? "true" : "false");
	} else if (!is_certain) {
		output_color(out, COLOR_YELLOW);
		output_string(out, "\nUncertain: a gap may hide faults, allocations and frees.");
		output_color(out, COLOR_NONE);
		output_char(out, '\n');
	}
}

static int write_report(const struct request *request, const struct memory *memory,
			struct error *error)
{
	const struct pass *pass = memory->pass;
	struct terminal terminal;
	struct sections sections = { .out = &terminal.out, .request = request };
	struct table table;

	if (!has_allocations(pass) && !has_faults(pass))
		return pass_lacks(pass, "page faults or kmem events", "memory", error);
	report_begin(&terminal, request, pass);
	if (section_open(&sections, &table, "rows", "Kernel allocations not seen freed, in bytes",
			 site_columns, lack_of_sites(pass)))
		write_sites(&table, memory);
	if (section_open(&sections, &table, "faults", "Page faults", fault_columns,
			 has_faults(pass) ? NULL : "no exceptions:page_fault_user events"))
		write_faults(&table, memory);
	sections_end(&sections);
	write_certainty(&terminal.out, request, !pass->last_gap);
	return report_end(&terminal, request, pass, error);
}

static int memory_run(const struct request *request, struct error *error)
{
	struct memory memory;
	struct pass pass;
	int err = pass_open(&pass, request->file, &request->filter, error);

	if (err)
		return err;
	err = memory_analyse(&memory, &pass, error) ?: write_report(request, &memory, error);
	memory_release(&memory);
	pass_close(&pass);
	return err;
}

const struct report memory_report = {
	.name = "memory",
	.summary = "kernel allocations that were not freed, and page faults, by stack",
	.run = memory_run,
};
