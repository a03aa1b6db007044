/* SPDX-License-Identifier: GPL-2.0-only */
/* The names that a mistyped one may have stood for. */
#ifndef BASE_NEAREST_H
#define BASE_NEAREST_H

#include <stddef.h>

#define NEAREST_MAX 3

/* A search. Set @wanted to what was typed, and leave the rest zero. */
struct nearest {
	const char *wanted;
	const char *names[NEAREST_MAX]; /* the best so far, which must outlive the search */
	size_t count;
	size_t distance; /* the edits between each of them and @wanted */
	char text[512]; /* for nearest_hint() */
};

void nearest_offer(struct nearest *nearest, const char *name);
const char *nearest_hint(struct nearest *nearest);

#endif
