// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arch/calls.h"
#include "base/identifier.h"
#include "base/number.h"
#include "capture/events/fetch.h"

#define TYPE_NAMES "u8 to u64, s8 to s64, x8 to x64, char, string, ustring and bW@S/BITS"

static void fetch_stack(struct fetch *fetch, unsigned int word)
{
	fetch->base = CALL_STACK_POINTER;
	fetch->offsets[fetch->depth++] = (int64_t)word * CALL_WORD;
}

/* Starts an empty fetch at a word of the arguments, counted from 0, as they are at entry. */
void fetch_argument(struct fetch *fetch, unsigned int slot)
{
	if (slot < CALL_ARGUMENT_REGISTERS)
		fetch->base = call_argument_register(slot);
	else
		fetch_stack(fetch, slot - CALL_ARGUMENT_REGISTERS + CALL_FIRST_STACKED);
}

/* Makes a fetch load what lies @offset bytes past its value so far. */
int fetch_follow(struct fetch *fetch, int64_t offset, struct error *error)
{
	if (fetch->depth == FETCH_OFFSETS_MAX)
		return error_set(error, -E2BIG, "follows more than %d pointers", FETCH_OFFSETS_MAX);
	if (offset < INT32_MIN || offset > INT32_MAX)
		return error_set(error, -ERANGE, "an offset must fit in 32 bits");
	fetch->offsets[fetch->depth++] = offset;
	return 0;
}

static bool has_number(const char *text, const char *prefix, uint64_t *number)
{
	return !strncmp(text, prefix, strlen(prefix)) &&
	       !number_parse(text + strlen(prefix), 10, number) && *number < 2048;
}

static int parse_start(char *text, struct fetch *fetch, struct error *error)
{
	uint64_t number;

	if (text[0] == '%' && call_find_register(text + 1) < 0)
		return error_set(error, -EINVAL, "%s is no register; there are %s", text,
				 CALL_REGISTER_NAMES);
	if (!strcmp(text, "?"))
		fetch->is_unknown = true;
	else if (text[0] == '%')
		fetch->base = call_find_register(text + 1);
	else if (has_number(text, "$arg", &number) && number)
		fetch_argument(fetch, number - 1);
	else if (has_number(text, "$stack", &number))
		fetch_stack(fetch, number);
	else if (!strcmp(text, "$stack"))
		fetch->base = CALL_STACK_POINTER;
	else
		return error_set(error, -EINVAL, "expected %s, not \"%s\"",
				 "%REGISTER, $argN (from 1), $stackN or +OFFSET(...)", text);
	snprintf(fetch->key, sizeof(fetch->key), "%s", fetch->is_unknown ? "arg" : text + 1);
	return 0;
}

static int parse_place(char *text, struct fetch *fetch, struct error *error)
{
	char *inner = strchr(text, '('), *last = strchr(text, '\0') - 1;
	uint64_t offset;

	if (text[0] != '+' && text[0] != '-')
		return parse_start(text, fetch, error);
	if (!inner || *last != ')')
		return error_set(error, -EINVAL, "an offset needs a base, as in +8(%%si)");
	*inner++ = '\0';
	*last = '\0';
	/* "+u8(...)" is in user memory, which the module tells from the address. */
	if (number_parse(text + 1 + (text[1] == 'u'), 0, &offset) || offset > INT32_MAX)
		return error_set(error, -EINVAL, "%s is not an offset of up to 31 bits", text);
	return parse_place(inner, fetch, error) ?:
		       fetch_follow(fetch, text[0] == '-' ? -(int64_t)offset : (int64_t)offset,
				    error);
}

static unsigned int parse_size(const char *bits)
{
	uint64_t number;

	if (number_parse(bits, 10, &number))
		return 0;
	return number == 8 || number == 16 || number == 32 || number == 64 ? number / 8 : 0;
}

/* "WIDTH@SHIFT/BITS" */
static int parse_bit_field(char *text, struct fetch *fetch, struct error *error)
{
	const char *first = strsep(&text, "@"), *second = strsep(&text, "/");
	unsigned int size = parse_size(text);
	uint64_t width, shift;

	if (number_parse(first, 10, &width) || number_parse(second, 10, &shift) || !width ||
	    width > size * 8 || shift > size * 8 - width)
		return error_set(error, -EINVAL, "a bit field is bWIDTH@SHIFT/BITS, as in b4@2/32");
	fetch->type = (struct value_type){ .kind = VALUE_UNSIGNED, .size = size };
	fetch->width = width;
	fetch->shift = shift;
	return 0;
}

/* @is_in_place: whether the last offset leads to the text itself, and not to a pointer to it. */
static int parse_type(char *text, bool is_in_place, struct fetch *fetch, struct error *error)
{
	static const enum value_kind kinds[] = { VALUE_UNSIGNED, VALUE_SIGNED, VALUE_HEX };
	static const char letters[] = "usx";
	const char *letter = text[0] ? strchr(letters, text[0]) : NULL;

	if (!strcmp(text, "string") || !strcmp(text, "ustring")) {
		fetch->type = (struct value_type){ .kind = VALUE_STRING };
		return is_in_place ? 0 : fetch_follow(fetch, 0, error);
	}
	if (text[0] == 'b' && isdigit((unsigned char)text[1]))
		return parse_bit_field(text + 1, fetch, error);
	if (!strcmp(text, "char"))
		fetch->type = (struct value_type){ .kind = VALUE_CHARS, .size = 1 };
	else if (letter && parse_size(text + 1))
		fetch->type = (struct value_type){ .kind = kinds[letter - letters],
						   .size = parse_size(text + 1) };
	else
		return error_set(error, -EINVAL, "\"%s\" is no type; there are %s", text,
				 TYPE_NAMES);
	return 0;
}

/* "[NAME=]EXPRESSION[:TYPE]" */
static int parse_one(char *text, struct fetch *fetch, fetch_resolve_fn *resolve,
		     const void *context, struct error *error)
{
	const char *name = strchr(text, '=') ? strsep(&text, "=") : NULL;
	char *expression = strsep(&text, ":");
	bool is_in_place;
	int err;

	if (name && (!identifier_is_valid(name) || isdigit((unsigned char)name[0])))
		return error_set(error, -EINVAL, "the name before = must be a C identifier");
	snprintf(fetch->label, sizeof(fetch->label), "%s", name ?: expression);
	if (resolve && (isalpha((unsigned char)expression[0]) || expression[0] == '_')) {
		err = resolve(context, expression, fetch, error);
		/* A type that is given for a "char *" is that of the pointer. */
		if (!err && text && fetch->type.kind == VALUE_STRING && fetch->type.size) {
			fetch->type.kind = VALUE_POINTER;
			fetch->depth--;
		}
		if (!err && text && fetch->width)
			return error_set(error, -EINVAL, "a bit field keeps its own type");
		is_in_place = fetch->type.kind == VALUE_STRING || fetch->type.kind == VALUE_CHARS;
	} else {
		is_in_place = expression[0] == '+' || expression[0] == '-';
		fetch->type = (struct value_type){ .kind = VALUE_HEX, .size = CALL_WORD };
		err = parse_place(expression, fetch, error);
	}
	if (name)
		snprintf(fetch->key, sizeof(fetch->key), "%s", name);
	return err ?: text ? parse_type(text, is_in_place, fetch, error) : 0;
}

static bool is_key_taken(const struct fetch_list *list, const char *key)
{
	static const char *const reserved[] = { "func",	 "caller",  "ret",   "duration_ns",
						"stack", "address", "depth", "cut" };

	for (size_t i = 0; i < ARRAY_SIZE(reserved); i++)
		if (!strcmp(reserved[i], key))
			return true;
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->fetches[i].key, key))
			return true;
	return false;
}

/* Adds a fetch to a list that has room, under a key that nothing else in the event has. */
void fetch_list_append(struct fetch_list *list, const struct fetch *fetch)
{
	/* Readers hide the fields that are common to all events. */
	const char *prefix = strncmp(fetch->key, "common_", 7) ? "" : "_";
	struct fetch *added = &list->fetches[list->count];

	*added = *fetch;
	snprintf(added->key, sizeof(added->key), "%s%.100s", prefix, fetch->key);
	for (unsigned int copy = 2; is_key_taken(list, added->key); copy++)
		snprintf(added->key, sizeof(added->key), "%s%.100s_%u", prefix, fetch->key, copy);
	list->count++;
}

static int parse_word(struct fetch_list *list, const char *word, size_t length,
		      fetch_resolve_fn *resolve, const void *context, struct error *error)
{
	char text[FETCH_TEXT_SIZE];
	struct fetch fetch = {};
	struct error cause;
	size_t size = 0;
	int err;

	if (list->count == KTRACER_FETCHES_MAX)
		return error_set(error, -E2BIG, "a probe takes at most %d values",
				 KTRACER_FETCHES_MAX);
	if (length >= sizeof(text))
		return error_set(error, -E2BIG, "an argument has at most %zu characters",
				 sizeof(text) - 1);
	for (size_t i = 0; i < length; i++)
		if (word[i] != ' ')
			text[size++] = word[i];
	text[size] = '\0';
	if (!size)
		return error_set(error, -EINVAL, "an argument is empty");
	err = parse_one(text, &fetch, resolve, context, &cause);
	if (err)
		return error_set(error, err, "%.*s: %s", (int)length, word, cause.text);
	fetch_list_append(list, &fetch);
	return 0;
}

/*
 * Reads what stood between a probe's parentheses. @resolve takes the expressions that start with a
 * name, and may be NULL. An error does not name the probe.
 */
int fetch_parse_list(struct fetch_list *list, const char *text, fetch_resolve_fn *resolve,
		     const void *context, struct error *error)
{
	list->count = 0;
	if (!*text)
		return 0;
	for (;;) {
		size_t length = strcspn(text, ",");
		int err = parse_word(list, text, length, resolve, context, error);

		if (err || !text[length])
			return err;
		text += length + 1;
	}
}

/* Gives the module's "(FETCH,...)", or "" for none. One that is cut is too long for any item. */
const char *fetch_list_spell(const struct fetch_list *list, char text[FETCH_SPELLING_SIZE])
{
	char whole[KTRACER_FETCHES_MAX * (FETCH_OFFSETS_MAX + 2) * 16], *end = whole;

	for (size_t i = 0; i < list->count; i++) {
		const struct fetch *fetch = &list->fetches[i];
		const bool is_signed = fetch->type.kind == VALUE_SIGNED ||
				       (fetch->type.kind == VALUE_ENUM && fetch->type.is_signed);

		end += sprintf(end, fetch->is_unknown ? "%c?" : "%cr%u", i ? ',' : '(',
			       fetch->base);
		for (unsigned int j = 0; j < fetch->depth; j++)
			end += sprintf(end, "+%" PRId64, fetch->offsets[j]);
		if (fetch->type.kind == VALUE_STRING)
			end = stpcpy(end, ":s");
		else if (fetch->width)
			end += sprintf(end, ":%u.%u.%s%u", fetch->load_size ?: fetch->type.size,
				       fetch->shift, is_signed ? "-" : "", fetch->width);
		else
			end += sprintf(end, ":%u", fetch->type.size);
	}
	*end = '\0';
	snprintf(text, FETCH_SPELLING_SIZE, "%.*s%s", FETCH_SPELLING_SIZE - 2, whole,
		 list->count ? ")" : "");
	return text;
}
