// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/nearest.h"

#define LENGTH_MAX 127

/* Counts insertions, deletions, replacements and swaps of neighbours, but not far past @limit. */
static size_t count_edits(const char *a, size_t a_size, const char *b, size_t b_size, size_t limit)
{
	unsigned char rows[3][LENGTH_MAX + 1];

	for (size_t j = 0; j <= b_size; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_size; i++) {
		unsigned char *row = rows[i % 3], *last = rows[(i + 2) % 3];
		size_t least = i;

		row[0] = i;
		for (size_t j = 1; j <= b_size; j++) {
			int edits = MIN(last[j], row[j - 1]) + 1;

			edits = MIN(edits, last[j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				edits = MIN(edits, rows[(i + 1) % 3][j - 2] + 1);
			row[j] = edits;
			least = MIN(least, row[j]);
		}
		if (least > limit)
			return least;
	}
	return rows[a_size % 3][b_size];
}

/* Keeps @name if it is near, and none so far is nearer. */
void nearest_offer(struct nearest *nearest, const char *name)
{
	size_t wanted = strlen(nearest->wanted), size = strlen(name), edits;
	size_t limit = nearest->count ? nearest->distance : MIN(wanted / 4 + 1, 4);

	if (MAX(wanted, size) > LENGTH_MAX || MAX(wanted, size) - MIN(wanted, size) > limit)
		return;
	edits = count_edits(nearest->wanted, wanted, name, size, limit);
	if (edits > limit)
		return;
	if (edits < limit)
		nearest->count = 0;
	nearest->distance = edits;
	for (size_t i = 0; i < nearest->count; i++)
		if (!strcmp(nearest->names[i], name))
			return;
	if (nearest->count < NEAREST_MAX)
		nearest->names[nearest->count++] = name;
}

/* Returns "; did you mean a, b or c?", or "" if nothing was near. */
const char *nearest_hint(struct nearest *nearest)
{
	char *end = nearest->text;

	*end = '\0';
	for (size_t i = 0; i < nearest->count; i++) {
		const char *joint = i + 1 < nearest->count ? ", " : " or ";

		end = stpcpy(stpcpy(end, i ? joint : "; did you mean "), nearest->names[i]);
	}
	if (nearest->count)
		memcpy(end, "?", sizeof("?"));
	return nearest->text;
}
