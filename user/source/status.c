// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "source/status.h"

#define LINES_MAX 65536

/**
 * status_parse() - fill an empty status from lines of "key: value", ignoring any others
 * @status: the status
 * @text: the lines, from malloc(); the status owns them, even on failure
 *
 * Return: 0 or -ENOMEM.
 */
int status_parse(struct status *status, char *text)
{
	size_t lines = 1;
	char *line;

	status->text = text;
	for (line = text; lines < LINES_MAX && (line = strchr(line, '\n')); line++)
		lines++;
	status->entries = calloc(lines, sizeof(*status->entries));
	if (!status->entries)
		return -ENOMEM;
	while (lines-- && (line = strsep(&text, "\n"))) {
		const char *key = strsep(&line, ":");

		if (!line)
			continue;
		status->entries[status->count].key = key;
		status->entries[status->count++].value = line + strspn(line, " ");
	}
	return 0;
}

/**
 * status_get() - look a key up
 * @status: the status
 * @key: the key
 *
 * Return: its value, or NULL.
 */
const char *status_get(const struct status *status, const char *key)
{
	for (size_t i = 0; i < status->count; i++)
		if (!strcmp(status->entries[i].key, key))
			return status->entries[i].value;
	return NULL;
}

/* Whether a CPU was offline when the status was read: at the end, unless the source is live. */
bool status_says_offline(const struct status *status, unsigned int cpu)
{
	char key[16];

	snprintf(key, sizeof(key), "cpu%u", cpu);
	return strstr(status_get(status, key) ?: "", "online=0");
}

/**
 * status_release() - free what a status holds
 * @status: the status
 */
void status_release(struct status *status)
{
	free(status->entries);
	free(status->text);
}
