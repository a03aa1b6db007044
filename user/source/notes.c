// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "source/notes.h"

#define NOTES_MAX 65536

static void add_note(struct notes *notes, char *text)
{
	char *heading = strsep(&text, "\n");
	struct note note = { .topic = strsep(&heading, " "), .text = text };

	if (text && heading && !number_parse(heading, 10, &note.time))
		notes->entries[notes->count++] = note;
}

/**
 * notes_parse() - fill an empty set from stored notes, ignoring any that is malformed
 * @notes: the set
 * @data: NULL or from malloc(); the set owns it, even on failure
 * @size: its bytes
 *
 * Return: 0 or -ENOMEM.
 */
int notes_parse(struct notes *notes, char *data, size_t size)
{
	size_t count = 0;

	notes->data = data;
	for (size_t at = 0; at < size && count < NOTES_MAX; at++)
		count += !data[at];
	notes->entries = calloc(count + 1, sizeof(*notes->entries));
	if (!notes->entries)
		return -ENOMEM;
	while (count--) {
		char *next = data + strlen(data) + 1;

		add_note(notes, data);
		data = next;
	}
	return 0;
}

/* Returns the last note on a topic, or NULL. */
const struct note *notes_find(const struct notes *notes, const char *topic)
{
	for (size_t i = notes->count; i--;)
		if (!strcmp(notes->entries[i].topic, topic))
			return &notes->entries[i];
	return NULL;
}

void notes_release(struct notes *notes)
{
	free(notes->entries);
	free(notes->data);
}
