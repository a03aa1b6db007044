// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

#include <ktracer/capture.h>

#include "capture/events/expansion.h"
#include "capture/events/fetch.h"

#define ITEM_MAX 1024
#define TRIGGER_FLAG "+trigger"

#define LISTED_MAX 8
#define CAUSES_MAX 32
#define EXAMPLES_MAX 3

struct expansion_entry {
	UT_hash_handle hh;
	char *text;
	char *label;
	bool is_watched;
};

/* @content is the format without its ID line, which belongs after @head_size bytes. */
struct expansion_definition {
	UT_hash_handle hh;
	char *content;
	int head_size;
	unsigned int type;
	bool is_new;
};

static void free_entry(struct expansion_entry *entry)
{
	free(entry->text);
	free(entry->label);
	free(entry);
}

/* The bytes of one of the module's items that say where its hook is, and not what it records. */
static size_t hook_length(const char *text)
{
	size_t length = 0;

	while (text[length] && !strchr("(@", text[length]) &&
	       !(text[length] == '+' && text[length + 1] >= 'a'))
		length++;
	return length;
}

/* Whether the module's item @entry has the hook that its item @text would need. */
static bool has_hook(const char *entry, const char *text)
{
	enum item_kind included = item_traits[item_kind_of(entry)].includes;

	if (included && included == item_kind_of(text)) {
		entry = strchr(entry, ':');
		text = strchr(text, ':');
	}
	return hook_length(entry) == hook_length(text) && !strncmp(entry, text, hook_length(text));
}

/* Has the trigger watch the entries that have the hook of @text. Returns whether there are any. */
static bool watch_entries(struct expansion *expansion, const char *text)
{
	bool has_any = false;

	for (struct expansion_entry *entry = expansion->entries; entry; entry = entry->hh.next)
		if (has_hook(entry->text, text))
			has_any = entry->is_watched = true;
	return has_any;
}

int expansion_add(struct expansion *expansion, const struct item *item, const char *label,
		  struct error *error, const char *format, ...)
{
	const char *stack = item->wants_stack ? ITEM_STACK_FLAG : "";
	struct expansion_entry *entry;
	char text[ITEM_MAX + 1];
	va_list arguments;
	size_t length;

	va_start(arguments, format);
	length = vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (length > ITEM_MAX - strlen(stack) - (item->is_watched ? strlen(TRIGGER_FLAG) : 0))
		return error_set(error, -E2BIG, "%.200s: is too long; %s %d bytes for an item",
				 label, "the module takes", ITEM_MAX);
	memcpy(text + length, stack, strlen(stack) + 1);
	expansion->wants_user_stacks |= item_traits[item->kind].is_profile ||
					item_has_stack_flag(text);
	if (item->is_watched && watch_entries(expansion, text))
		return 0;
	HASH_FIND_STR(expansion->entries, text, entry);
	if (entry)
		return 0;
	entry = calloc(1, sizeof(*entry));
	if (!entry)
		return error_no_memory(error);
	entry->is_watched = item->is_watched;
	entry->text = strdup(text);
	entry->label = strdup(label);
	if (!entry->text || !entry->label) {
		free_entry(entry);
		return error_no_memory(error);
	}
	HASH_ADD_KEYPTR(hh, expansion->entries, entry->text, strlen(text), entry);
	return 0;
}

/* Takes over the content of @wanted. */
static int keep_definition(struct expansion *expansion, const struct expansion_definition *wanted,
			   struct error *error)
{
	struct expansion_definition *definition = malloc(sizeof(*definition));

	if (!definition) {
		free(wanted->content);
		return error_no_memory(error);
	}
	*definition = *wanted;
	HASH_ADD_KEYPTR(hh, expansion->definitions, definition->content,
			strlen(definition->content), definition);
	if (definition->type > expansion->last_type)
		expansion->last_type = definition->type;
	return 0;
}

int expansion_define(struct expansion *expansion, const char *system, const char *name,
		     const char *body, struct error *error)
{
	struct expansion_definition wanted = { .is_new = true }, *known;

	if (asprintf(&wanted.content, "system: %s\nname: %s\n%s", system, name, body) < 0)
		return error_no_memory(error);
	wanted.head_size = strlen(wanted.content) - strlen(body);
	wanted.type = expansion->last_type ? expansion->last_type + 1 : KTRACER_DEFINED_TYPE_MIN;
	HASH_FIND_STR(expansion->definitions, wanted.content, known);
	if (!known && wanted.type <= KTRACER_DEFINED_TYPE_MAX)
		return keep_definition(expansion, &wanted, error) ?: (int)wanted.type;
	free(wanted.content);
	if (known)
		return known->type;
	return error_set(error, -ENOSPC, "%s:%s: every type of event is taken; %s", system, name,
			 "ask for fewer, or reload the module");
}

static int inherit_one(struct expansion *expansion, const char *start, const char *end,
		       struct error *error)
{
	const char *id = memmem(start, end - start, "\nID: ", 5), *body;
	struct expansion_definition known = {};
	unsigned long type;

	body = id ? memchr(id + 1, '\n', end - id - 1) : NULL;
	if (!body++)
		return 0;
	type = strtoul(id + 5, NULL, 10);
	if (type < KTRACER_DEFINED_TYPE_MIN || type > KTRACER_DEFINED_TYPE_MAX)
		return 0;
	known.type = type;
	if (asprintf(&known.content, "%.*s\n%.*s", (int)(id - start), start, (int)(end - body),
		     body) < 0)
		return error_no_memory(error);
	return keep_definition(expansion, &known, error);
}

/**
 * expansion_inherit() - learn the types that events in the flight recorder may already have
 * @expansion: an empty expansion
 * @formats: the recorder's file of that name
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int expansion_inherit(struct expansion *expansion, const char *formats, struct error *error)
{
	int err = 0;

	for (const char *end; *formats && !err; formats = end) {
		end = strstr(formats, "\nsystem: ");
		end = end ? end + 1 : strchr(formats, '\0');
		err = inherit_one(expansion, formats, end, error);
	}
	return err;
}

void expansion_note_result(struct expansion *expansion, const struct item *item,
			   const struct value_type *result)
{
	unsigned int size = result && result->size <= sizeof(long) ? result->size : 0;
	bool is_signed = result && (result->kind == VALUE_SIGNED || result->kind == VALUE_ENUM);
	struct watched_results *results = &expansion->results;

	if (!item->is_watched)
		return;
	if (size & (size - 1))
		size = 0;
	if (!results->count++) {
		results->size = size;
		results->is_signed = is_signed;
	}
	results->is_mixed |= size != results->size || is_signed != results->is_signed;
	results->has_void |= result && result->kind == VALUE_VOID;
}

int expansion_skip(struct expansion *expansion, const char *label, const char *cause,
		   struct error *error)
{
	size_t size = expansion->skipped_size + strlen(label) + strlen(cause) + strlen(": ") +
		      sizeof("\n");
	char *text = realloc(expansion->skipped, size);

	if (!text)
		return error_no_memory(error);
	expansion->skipped = text;
	expansion->skipped_size += sprintf(text + expansion->skipped_size, "%s: %s\n", label,
					   cause);
	return 0;
}

void expansion_note(struct expansion *expansion, const char *format, ...)
{
	va_list arguments;
	char text[1024];

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (expansion->note)
		expansion->note("%s", text);
}

/* Returns the module's list for the caller to free, or NULL without memory. */
char *expansion_list(const struct expansion *expansion)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	/* Of the probes that match a function in an arriving module, only the first is armed. */
	for (int watched = 1; watched >= 0; watched--)
		for (const struct expansion_entry *entry = expansion->entries; entry;
		     entry = entry->hh.next)
			if (entry->is_watched == watched)
				fprintf(out, "%s%s%s", ftell(out) ? "," : "", entry->text,
					watched ? TRIGGER_FLAG : "");
	fclose(out);
	return text;
}

/* Returns the formats that the module lacks, as expansion_list() returns the list. */
char *expansion_formats(const struct expansion *expansion)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	for (const struct expansion_definition *each = expansion->definitions; each;
	     each = each->hh.next)
		if (each->is_new)
			fprintf(out, "%.*sID: %u\n%s", each->head_size, each->content, each->type,
				each->content + each->head_size);
	fclose(out);
	return text;
}

/* Returns the label of the item that the module quoted, whole or only its start; or NULL. */
const char *expansion_label(const struct expansion *expansion, const char *text, size_t length)
{
	const size_t flag = strlen(TRIGGER_FLAG);
	const struct expansion_entry *entry;

	if (length > flag && !memcmp(text + length - flag, TRIGGER_FLAG, flag))
		length -= flag;
	HASH_FIND(hh, expansion->entries, text, length, entry);
	if (entry)
		return entry->label;
	for (entry = expansion->entries; entry && length; entry = entry->hh.next)
		if (!strncmp(entry->text, text, length))
			return entry->label;
	return NULL;
}

/* Frees all but @kernel. */
void expansion_release(struct expansion *expansion)
{
	struct expansion_definition *definition = expansion->definitions, *next_definition;
	struct expansion_entry *entry = expansion->entries, *next_entry;

	free(expansion->skipped);
	HASH_CLEAR(hh, expansion->entries);
	for (; entry; entry = next_entry) {
		next_entry = entry->hh.next;
		free_entry(entry);
	}
	HASH_CLEAR(hh, expansion->definitions);
	for (; definition; definition = next_definition) {
		next_definition = definition->hh.next;
		free(definition->content);
		free(definition);
	}
}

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
