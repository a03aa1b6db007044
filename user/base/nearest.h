/* SPDX-License-Identifier: GPL-2.0-only */
/* The names that a mistyped one may have stood for. */
#ifndef BASE_NEAREST_H
#define BASE_NEAREST_H

#include <stddef.h>

#define NEAREST_MAX 3

/**
 * struct nearest - a search; set @wanted and leave the rest zero
 * @wanted: what was typed
 * @names: the best so far, which must outlive the search
 * @count: how many
 * @distance: the edits between each of them and @wanted
 * @text: for nearest_hint()
 */
struct nearest {
	const char *wanted;
	const char *names[NEAREST_MAX];
	size_t count;
	size_t distance;
	char text[512];
};

void nearest_offer(struct nearest *nearest, const char *name);
const char *nearest_hint(struct nearest *nearest);

#endif
