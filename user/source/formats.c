// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "source/formats.h"

#define SYSTEM_LINE "system: "

/**
 * formats_parse() - hand a series of event formats to libtraceevent
 * @tep: receives the events
 * @text: for each event, a line "system: NAME" and a tracefs format; it is modified
 * @error: describes a failure
 *
 * Return: 0 or -EBADMSG.
 */
int formats_parse(struct tep_handle *tep, char *text, struct error *error)
{
	if (strncmp(text, SYSTEM_LINE, strlen(SYSTEM_LINE)) != 0)
		return error_set(error, -EBADMSG, "formats: does not start with a system");

	while (text) {
		const char *system = strsep(&text, "\n") + strlen(SYSTEM_LINE);
		char *next = text ? strstr(text, "\n" SYSTEM_LINE) : NULL;
		int before = tep_get_events_count(tep);

		if (next)
			next++;
		/* An event whose print format is beyond the library still has its fields. */
		if (text)
			tep_parse_event(tep, text, next ? (size_t)(next - text) : strlen(text),
					system);
		if (tep_get_events_count(tep) == before)
			return error_set(error, -EBADMSG, "formats: event %d, of %s, is malformed",
					 before + 1, system);
		text = next;
	}
	return 0;
}
