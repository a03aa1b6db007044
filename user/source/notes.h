/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the recorder itself found out, beside the module's events. A note is stored as the line
 * "TOPIC TIME", its text, and a NUL.
 */
#ifndef SOURCE_NOTES_H
#define SOURCE_NOTES_H

#include <stddef.h>
#include <stdint.h>

/**
 * struct note - its strings are untrusted
 * @topic: one word that says what its text means
 * @time: when it was true, in ns of CLOCK_MONOTONIC
 * @text: lines
 */
struct note {
	const char *topic;
	uint64_t time;
	const char *text;
};

/**
 * struct notes - all zero is none
 * @data: the storage of their strings
 * @entries: in the order in which they were written
 * @count: how many
 */
struct notes {
	char *data;
	struct note *entries;
	size_t count;
};

int notes_parse(struct notes *notes, char *data, size_t size);
const struct note *notes_find(const struct notes *notes, const char *topic);
void notes_release(struct notes *notes);

#endif
