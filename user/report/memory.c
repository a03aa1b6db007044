// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "analysis/resources/memory.h"
#include "report/page.h"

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

/* Innermost first. @only is the one frame that is known if there is no stack, or NULL. */
static void write_stack(struct page *page, const struct stack_node *node, const char *only)
{
	char text[FRAMES_SHOWN * 128] = "";
	size_t length = 0;

	if (page->json && cell_json(page)) {
		json_array(page->out, NULL);
		if (!node && only)
			json_string(page->out, NULL, only);
		for (; node && node->parent; node = node->parent)
			json_string(page->out, NULL, node->function->name);
		json_array_end(page->out);
		return;
	}
	for (int i = 0; i <= FRAMES_SHOWN && node && node->parent; i++, node = node->parent)
		length += snprintf(text + length, sizeof(text) - length, "%s%.100s", i ? " < " : "",
				   i < FRAMES_SHOWN ? node->function->name : "...");
	cell_text(page, length ? text : only);
}

static void write_sites(struct page *page, const struct memory *memory)
{
	map_for_each(const struct memory_site, site, &memory->sites) {
		if (!site->count || !table_row(page))
			continue;
		cell_number(page, site->given);
		cell_number(page, site->asked);
		cell_number(page, site->count);
		cell_text(page, kind_names[site->key.kind]);
		cell_flag(page, !site->is_doubtful);
		cell_text(page, site->key.function);
		write_stack(page, site->key.stack, site->key.function);
	}
	table_end(page);
}

static void write_faults(struct page *page, const struct memory *memory)
{
	map_for_each(const struct memory_faults, row, &memory->faults) {
		if (!row->count || !table_row(page))
			continue;
		cell_number(page, row->count);
		cell_number(page, row->tid);
		cell_text(page, row->key.comm[0] ? row->key.comm : NULL);
		write_stack(page, row->key.stack, NULL);
	}
	table_end(page);
}

static bool has_allocations(const struct pass *pass)
{
	return pass_has_type(pass, "kmem", "kmalloc") ||
	       pass_has_type(pass, "kmem", "kmem_cache_alloc") ||
	       pass_has_type(pass, "kmem", "mm_page_alloc");
}

static bool has_faults(const struct pass *pass)
{
	return pass_has_type(pass, "exceptions", "page_fault_user") ||
	       pass_has_type(pass, "exceptions", "page_fault_kernel");
}

/* Without its frees, all that was allocated would seem outstanding. */
static const char *lack_of_sites(const struct pass *pass)
{
	if (!has_allocations(pass))
		return "no kmem:kmalloc or kmem:kmem_cache_alloc events";
	if (!pass_has_type(pass, "kmem", "kfree"))
		return "no kmem:kfree events";
	if (!pass_has_type(pass, "kmem", "kmem_cache_free"))
		return "no kmem:kmem_cache_free events";
	if (pass_has_type(pass, "kmem", "mm_page_alloc") &&
	    !pass_has_type(pass, "kmem", "mm_page_free"))
		return "no kmem:mm_page_free events";
	return NULL;
}

static int show(struct page *page, const struct memory *memory, struct error *error)
{
	const struct pass *pass = memory->pass;

	if (!has_allocations(pass) && !has_faults(pass))
		return pass_lacks(pass, "page faults or kmem events", "memory", error);
	page_open(page);
	if (table_begin_unless(page, "rows", "Kernel allocations not seen freed, in bytes",
			       site_columns, lack_of_sites(pass)))
		write_sites(page, memory);
	if (table_begin_unless(page, "faults", "Page faults", fault_columns,
			       has_faults(pass) ? NULL : "no exceptions:page_fault_user events"))
		write_faults(page, memory);
	page_list_missing(page);
	if (page->json) {
		json_bool(page->out, "certain", !pass->last_gap);
	} else if (pass->last_gap) {
		output_color(page->out, COLOR_YELLOW);
		output_string(page->out,
			      "\nUncertain: a gap may hide faults, allocations and frees.");
		output_color(page->out, COLOR_NONE);
		output_char(page->out, '\n');
	}
	return 0;
}

static int memory_run(struct page *page, struct error *error)
{
	struct memory memory;
	int err = memory_analyse(&memory, page->pass, error) ?: show(page, &memory, error);

	memory_release(&memory);
	return err;
}

const struct report memory_report = {
	.name = "memory",
	.summary = "kernel allocations that were not freed, and page faults, by stack",
	.run = memory_run,
};
