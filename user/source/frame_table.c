// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "source/frame_table.h"

/* Templates give names of any length; a path is at most this long. */
#define TEXT_MAX 4096

/**
 * struct frame_entry - a frame, and its form in a file
 * @frame: points into @text
 * @number: its number
 * @hh: keyed by @text
 * @text: the function, the file and the address in hexadecimal, each ended by a NUL
 */
struct frame_entry {
	struct user_frame frame;
	uint32_t number;
	UT_hash_handle hh;
	char text[];
};

static int append(struct frame_table *table, const char *text, size_t size)
{
	struct frame_entry *entry;

	if (!(table->count & (table->count - 1))) {
		void *entries = reallocarray(table->entries, 2UL * table->count ?: 1,
					     sizeof(void *));

		if (!entries)
			return -ENOMEM;
		table->entries = entries;
	}
	entry = malloc(sizeof(*entry) + size);
	if (!entry)
		return -ENOMEM;
	memcpy(entry->text, text, size);
	entry->frame.function = entry->text;
	entry->frame.file = strchr(entry->text, '\0') + 1;
	entry->frame.address = strtoull(strchr(entry->frame.file, '\0') + 1, NULL, 16);
	entry->number = table->count + 1;
	HASH_ADD(hh, table->by_content, text, size, entry);
	if (!entry->hh.tbl) {
		free(entry);
		return -ENOMEM;
	}
	table->entries[table->count++] = entry;
	return 0;
}

/* Finds the number of a frame, which is copied if it is new. Returns 0 or -ENOMEM. */
int frame_table_add(struct frame_table *table, const struct user_frame *frame, uint32_t *number)
{
	char text[2 * TEXT_MAX + 32];
	size_t size = snprintf(text, sizeof(text), "%.*s%c%.*s%c%" PRIx64, TEXT_MAX,
			       frame->function, '\0', TEXT_MAX, frame->file, '\0', frame->address);
	struct frame_entry *entry;

	HASH_FIND(hh, table->by_content, text, size + 1, entry);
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

/* Gives the table as a file holds it, in @data, which is to be freed. Returns 0 or -ENOMEM. */
int frame_table_list(const struct frame_table *table, char **data, size_t *size)
{
	FILE *file = open_memstream(data, size);

	if (!file)
		return -ENOMEM;
	for (uint32_t i = 0; i < table->count; i++)
		fwrite(table->entries[i]->text, 1, table->entries[i]->hh.keylen, file);
	return fclose(file) ? -ENOMEM : 0;
}

void frame_table_release(struct frame_table *table)
{
	HASH_CLEAR(hh, table->by_content);
	for (uint32_t i = 0; i < table->count; i++)
		free(table->entries[i]);
	free(table->entries);
	*table = (struct frame_table){};
}
