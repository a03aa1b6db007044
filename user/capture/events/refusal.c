// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <string.h>

#include "capture/events/refusal.h"

#define LISTED_MAX 8
#define CAUSES_MAX 32
#define EXAMPLES_MAX 3

struct cause {
	const char *text;
	size_t count;
	const char *examples[EXAMPLES_MAX];
};

/* Splits "ITEM: CAUSE" in place. Returns ITEM's label in @expansion, else ITEM; or NULL. */
static const char *split(const struct expansion *expansion, char *line, const char **cause)
{
	char *colon = strstr(line, ": "), *cut;

	if (!colon)
		return NULL;
	*colon = '\0';
	*cause = colon + 2;
	if (!expansion)
		return line;
	cut = strstr(line, "...");
	return expansion_label(expansion, line, (cut ?: colon) - line) ?: line;
}

/* Rewrites a sentence of the module's that starts with one of the items. */
void refusal_reword(const struct expansion *expansion, struct error *error)
{
	struct error original = *error;
	const char *cause, *label = split(expansion, original.text, &cause);

	if (label)
		error_format(error, 0, "%s: %s", label, cause);
}

static void note_cause(struct expansion *expansion, const struct cause *cause)
{
	const char *const *names = cause->examples;

	if (cause->count > EXAMPLES_MAX)
		expansion_note(expansion, "skipped %s, %s, %s and %zu more: %s", names[0], names[1],
			       names[2], cause->count - EXAMPLES_MAX, cause->text);
	else
		for (size_t i = 0; i < cause->count; i++)
			expansion_note(expansion, "skipped %s: %s", names[i], cause->text);
}

static void note_lines(struct expansion *expansion, char *skipped, bool has_labels, bool in_full)
{
	struct cause causes[CAUSES_MAX] = {}, *end = causes + CAUSES_MAX, *cause;
	size_t lines = 0;
	bool is_cut = false;

	for (const char *at = skipped; (at = strchr(at, '\n')); at++)
		lines++;
	for (char *line; (line = strsep(&skipped, "\n"));) {
		const char *text, *label = split(has_labels ? NULL : expansion, line, &text);

		if (!label)
			continue;
		for (cause = causes; cause < end && cause->text && strcmp(cause->text, text) != 0;)
			cause++;
		if (in_full || lines <= LISTED_MAX || cause == end) {
			expansion_note(expansion, "skipped %s: %s", label, text);
			continue;
		}
		cause->text = text;
		if (cause->count < EXAMPLES_MAX)
			cause->examples[cause->count] = label;
		is_cut |= ++cause->count > EXAMPLES_MAX;
	}
	for (cause = causes; cause < end && cause->text; cause++)
		note_cause(expansion, cause);
	if (is_cut)
		expansion_note(expansion, "--verbose names all %zu of those", lines);
}

/**
 * refusal_note_skipped() - tell the user what was left out
 * @expansion: the list that the module took
 * @skipped: the module's file of that name, which is cut up
 * @in_full: whether to name every item, however many there are
 */
void refusal_note_skipped(struct expansion *expansion, char *skipped, bool in_full)
{
	if (expansion->skipped)
		note_lines(expansion, expansion->skipped, true, in_full);
	note_lines(expansion, skipped, false, in_full);
}
