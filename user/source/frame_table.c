// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "source/frame_table.h"

/* Templates give names of any length; a path is at most this long. */
#define TEXT_MAX 4096

/* Its key is its form in a file: the function, the file and the address, each ended by a NUL. */
struct frame_entry {
	struct user_frame frame; /* points into the key */
	uint32_t number;
	uint32_t size; /* of the key */
};

static int append(struct frame_table *table, const char *text, size_t size)
{
	struct frame_entry *entry = map_get(&table->by_content, text, size, sizeof(*entry));

	if (!entry || array_reserve(table->entries, table->count + 1UL))
		return -ENOMEM;
	entry->frame.function = map_key(entry);
	entry->frame.file = strchr(entry->frame.function, '\0') + 1;
	entry->frame.address = strtoull(strchr(entry->frame.file, '\0') + 1, NULL, 16);
	entry->size = size;
	table->entries[table->count++] = entry;
	entry->number = table->count;
	return 0;
}

/* Finds the number of a frame, which is copied if it is new. Returns 0 or -ENOMEM. */
int frame_table_add(struct frame_table *table, const struct user_frame *frame, uint32_t *number)
{
	char text[2 * TEXT_MAX + 32];
	size_t size = snprintf(text, sizeof(text), "%.*s%c%.*s%c%" PRIx64, TEXT_MAX,
			       frame->function, '\0', TEXT_MAX, frame->file, '\0', frame->address);
	const struct frame_entry *entry = map_find(&table->by_content, text, size + 1);

	*number = entry ? entry->number : table->count + 1;
	return entry ? 0 : append(table, text, size + 1);
}

/* Returns NULL for a number that the table lacks. An entry lasts as long as the table. */
const struct user_frame *frame_table_find(const struct frame_table *table, uint32_t number)
{
	return number - 1 < table->count ? &table->entries[number - 1]->frame : NULL;
}

/* Appends the whole entries in what frame_table_list() made. Returns 0, -EFBIG or -ENOMEM. */
int frame_table_parse(struct frame_table *table, const char *data, size_t size)
{
	size_t start = 0, strings = 0;

	for (size_t at = 0; at < size; at++) {
		if (data[at] || ++strings % 3)
			continue;
		if (table->count == FRAME_TABLE_MAX)
			return -EFBIG;
		if (append(table, data + start, at + 1 - start))
			return -ENOMEM;
		start = at + 1;
	}
	return 0;
}

/* Gives the entries after the first @skipped as a file holds them. Returns 0 or -ENOMEM. */
int frame_table_list(const struct frame_table *table, uint32_t skipped, char **data, size_t *size)
{
	FILE *file = open_memstream(data, size);

	if (!file)
		return -ENOMEM;
	for (uint32_t i = skipped; i < table->count; i++)
		fwrite(map_key(table->entries[i]), 1, table->entries[i]->size, file);
	return fclose(file) ? -ENOMEM : 0;
}

void frame_table_release(struct frame_table *table)
{
	map_release(&table->by_content);
	free(table->entries);
	*table = (struct frame_table){};
}
