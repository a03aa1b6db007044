// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>

#include "base/array.h"
#include "timeline/fd/table.h"

/* Joins three parts. Returns false, with an empty name, if that is too long or memory is short. */
bool open_file_rename(struct open_file *file, struct bytes start, const char *joint,
		      struct bytes end)
{
	size_t size = start.size + strlen(joint) + end.size;

	free(file->name);
	file->name = size < PATH_MAX ? malloc(size + 1) : NULL;
	file->size = file->name ? size : 0;
	if (file->name)
		memcpy(stpcpy(mempcpy(file->name, start.data, start.size), joint), end.data,
		       end.size);
	return file->name;
}

/* Returns a file with one reference; or NULL, which stands for an unknown one. */
struct open_file *open_file_create(struct bytes start, const char *joint, struct bytes end)
{
	struct open_file *file = calloc(1, sizeof(*file));

	if (!file || !open_file_rename(file, start, joint, end)) {
		free(file);
		return NULL;
	}
	return open_file_get(file);
}

void open_file_put(struct open_file *file)
{
	if (!file || --file->references)
		return;
	free(file->name);
	free(file);
}

/* Returns a table with one reference, of which nothing is known; NULL for want of memory. */
struct fd_table *fd_table_create(size_t *slots_used, uint64_t now)
{
	struct fd_table *table = calloc(1, sizeof(*table));

	if (!table)
		return NULL;
	table->references = 1;
	table->since = now;
	table->slots_used = slots_used;
	return table;
}

bool fd_table_make_room(struct fd_table *table, uint32_t fd)
{
	size_t count = table->count ?: 16;

	if (fd < table->count)
		return true;
	if (fd >= FD_TABLE_MAX)
		return false;
	while (count <= fd)
		count *= 2;
	if (*table->slots_used + count - table->count > FD_SLOTS_MAX ||
	    array_reserve(table->slots, count))
		return false;
	memset(table->slots + table->count, 0, (count - table->count) * sizeof(*table->slots));
	*table->slots_used += count - table->count;
	table->count = count;
	return true;
}

/*
 * Fills a new table as the kernel's copy of @from, which may be NULL. @before is when the copying
 * call began: what another thread set later may have come too late.
 */
void fd_table_inherit(struct fd_table *table, const struct fd_table *from, uint64_t before,
		      bool is_exec)
{
	if (!from || from->is_blind)
		return;
	for (size_t fd = 0; fd < from->count; fd++) {
		const struct fd_slot *slot = &from->slots[fd];

		if (slot->file && slot->changed < before && !(is_exec && slot->closes_on_exec))
			fd_table_install(table, fd, *slot, before);
	}
}

/* Notes a descriptor from a call that began at @entered, and takes a reference to its file. */
void fd_table_install(struct fd_table *table, uint32_t fd, struct fd_slot slot, uint64_t entered)
{
	if (!fd_table_make_room(table, fd))
		return;
	/* If another thread has used @fd during the call, either may have come last. */
	if (table->slots[fd].changed > entered && table->slots[fd].file)
		slot.file = NULL;
	if (table->slots[fd].closed_unknown > entered)
		slot.file = NULL;
	open_file_get(slot.file);
	open_file_put(table->slots[fd].file);
	table->slots[fd] = slot;
}

void fd_table_close(struct fd_table *table, uint32_t first, uint32_t last, uint64_t now)
{
	/* Another thread may be opening this descriptor, and must find that it was closed. */
	if (table->references > 1)
		fd_table_make_room(table, first);
	for (size_t fd = first; fd <= last && fd < table->count; fd++) {
		struct fd_slot *slot = &table->slots[fd];

		if (!slot->file)
			slot->closed_unknown = now;
		open_file_put(slot->file);
		slot->file = NULL;
	}
}

void fd_table_flag(struct fd_table *table, uint32_t first, uint32_t last, bool closes_on_exec)
{
	for (size_t fd = first; fd <= last && fd < table->count; fd++)
		table->slots[fd].closes_on_exec = closes_on_exec;
}

void fd_table_put(struct fd_table *table)
{
	if (!table || --table->references)
		return;
	for (size_t fd = 0; fd < table->count; fd++)
		open_file_put(table->slots[fd].file);
	*table->slots_used -= table->count;
	free(table->slots);
	free(table);
}
