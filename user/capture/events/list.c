// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "capture/events/kernel.h"
#include "capture/events/list.h"
#include "capture/events/trace_events.h"

static expand_fn *const expanders[ITEM_KINDS] = {
#define ITEM(kind, expand, ...) expand,
#include "base/item_kinds.h"
#undef ITEM
};

/* For the items that the module takes as they are typed. */
int expand_plain(struct expansion *expansion, const struct item *item, struct error *error)
{
	return expansion_add(expansion, item, item->text, error, "%s%s%s", item->name,
			     item->argument ? ":" : "", item->argument ?: "");
}

static void lower_kind(char *item)
{
	const size_t length = strcspn(item, ":+");

	for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++)
		if (length && length == strlen(item_traits[kind].name) &&
		    !strncasecmp(item, item_traits[kind].name, length))
			memcpy(item, item_traits[kind].name, length);
	if (!strcasecmp(item, "none"))
		memcpy(item, "none", length);
}

/* Writes a word as an item, if it is the name of a trace event or a system, as trace-cmd takes. */
static void complete_word(FILE *out, const char *word)
{
	const int length = (int)strcspn(word, "+");
	char *text = NULL, *rest, *line, *glob = strndup(word, length);
	struct error ignored;

	if (glob && strcmp(word, "none") != 0 && !trace_events_available(&text, &ignored))
		for (rest = text; (line = strsep(&rest, "\n"));) {
			const char *system = strsep(&line, ":");

			if (!strcmp(system, glob))
				fprintf(out, "%s:*", glob);
			else if (line && !fnmatch(glob, line, 0))
				fprintf(out, "%s:%s", strcmp(glob, line) ? "*" : system, glob);
			else
				continue;
			word += length;
			break;
		}
	fputs(word, out);
	free(text);
	free(glob);
}

static void write_item(FILE *out, char *item)
{
	char *slash = strchr(item, '/');
	struct item parsed;

	if (slash && !strchr(item, ':'))
		*slash = ':';
	lower_kind(item);
	if (!item_parse(&parsed, item, strlen(item)) && parsed.kind == ITEM_WORD)
		complete_word(out, item);
	else
		fputs(item, out);
	free(parsed.text);
}

/* Returns a list without the spaces and empty items of one that was typed; NULL without memory. */
static char *tidy(const char *list)
{
	char *text = NULL, *copy = strdup(list), *item = copy;
	size_t size;
	FILE *out = copy ? open_memstream(&text, &size) : NULL;

	for (char *end; out && *item; item = end) {
		int depth = 0;
		char *last;

		item += strspn(item, ", \t\r\n");
		for (end = item; *end && (depth > 0 || !strchr(",\n", *end)); end++)
			depth += (*end == '(') - (*end == ')');
		for (last = end; last > item && isspace((unsigned char)last[-1]);)
			last--;
		end += !!*end;
		*last = '\0';
		if (last > item && ftell(out))
			fputc(',', out);
		if (last > item)
			write_item(out, item);
	}
	if (out)
		fclose(out);
	free(copy);
	return text;
}

/* Finds the comma or NUL that ends the first item of @rest, a part of @list. */
static int measure_item(const char *list, const char *rest, size_t *length, struct error *error)
{
	const char *at;
	int depth = 0;

	for (at = rest; *at && (depth || *at != ',') && depth >= 0; at++) {
		if (strchr("\t\r\n", *at) || (*at == ' ' && !depth))
			return error_set(error, -EINVAL,
					 "%s: holds a space; separate events with commas alone",
					 list);
		depth += (*at == '(') - (*at == ')');
	}
	if (depth)
		return error_set(error, -EINVAL, "%s: its parentheses do not match", list);
	if (at == rest)
		return error_set(error, -EINVAL, "\"%s\": has an empty item; %s", list,
				 "name an event, or \"none\"");
	*length = at - rest;
	return 0;
}

/* Expands either the items that include another kind, or the rest. */
static int expand_list(struct expansion *expansion, const char *list, bool including,
		       struct error *error)
{
	const char *rest = list;
	struct item item;
	size_t length;
	int err;

	while (!(err = measure_item(list, rest, &length, error))) {
		if (item_parse(&item, rest, length))
			return error_no_memory(error);
		if (including == !!item_traits[item.kind].includes)
			err = expanders[item.kind](expansion, &item, error);
		free(item.text);
		if (err || !rest[length])
			break;
		rest += length + 1;
	}
	return err;
}

static int expand_subject(struct expansion *expansion, const struct trigger *trigger,
			  struct error *error)
{
	struct item item;
	size_t length;
	int err = measure_item(trigger->events, trigger->events, &length, error);

	if (err)
		return err;
	if (item_parse(&item, trigger->events, length))
		return error_no_memory(error);
	item.is_watched = !trigger->watches;
	err = expanders[item.kind](expansion, &item, error);
	free(item.text);
	return err;
}

/* The module has one condition for all the functions that it watches. */
static int fit_condition(struct ktracer_condition *condition, struct expansion *expansion,
			 const struct trigger *trigger, struct error *error)
{
	const struct watched_results *results = &expansion->results;

	if (condition->measure != KTRACER_MEASURE_RESULT)
		return 0;
	if (!results->count && results->has_void)
		return error_set(error, -EINVAL,
				 "%s: has no function that is known to return a value",
				 trigger->events);
	if (!results->count)
		return 0;
	if (results->is_mixed) {
		expansion_note(expansion, "%s: its results differ in type, and count as untyped",
			       trigger->events);
		return 0;
	}
	condition->result_size = results->size;
	condition->result_signed = results->is_signed;
	return 0;
}

/* Comes after the other items, so that it takes over those of their hooks that it needs. */
static int expand_trigger(struct event_list *list, const struct trigger *trigger,
			  struct error *error)
{
	struct expansion *expansion = &list->expansion;
	int err;

	expansion->results.are_tested = trigger->condition.measure == KTRACER_MEASURE_RESULT;
	err = *trigger->events ? expand_subject(expansion, trigger, error) : 0;
	if (!err && trigger->watches)
		err = expansion_add(expansion, &(struct item){}, trigger->condition.text, error,
				    "%s", trigger->watches);
	expansion->wants_user_stacks = true;
	list->has_trigger = true;
	list->condition = trigger->condition;
	return err ?: fit_condition(&list->condition, expansion, trigger, error);
}

/* The label goes into the status, which is made of words, so spaces in arguments are left out. */
static char *join(const char *const *lists, size_t count, const char *last)
{
	size_t size = strlen(last) + 1;
	char *text, *end;

	for (size_t i = 0; i < count; i++)
		size += strlen(lists[i]) + 1;
	text = calloc(1, size);
	end = text;
	for (size_t i = 0; text && i < count + !!*last; i++) {
		if (i)
			*end++ = ',';
		for (const char *at = i < count ? lists[i] : last; *at; at++)
			if (*at != ' ')
				*end++ = *at;
	}
	return text;
}

static int expand_lists(struct event_list *list, const struct settings *settings,
			const char *const *lists, size_t count, struct error *error)
{
	int err = 0;

	/* A graph is a call too, so it must have its function before a "call:" glob takes that. */
	for (size_t i = 0; i < count && !err; i++)
		err = expand_list(&list->expansion, lists[i], true, error);
	for (size_t i = 0; i < count && !err; i++)
		err = expand_list(&list->expansion, lists[i], false, error);
	if (!err && settings->trigger)
		err = expand_trigger(list, settings->trigger, error);
	kernel_close(&list->expansion);
	if (err)
		return err;
	list->label = join(lists, count, settings->trigger ? settings->trigger->events : "");
	list->events = expansion_list(&list->expansion);
	list->formats = expansion_formats(&list->expansion);
	return list->label && list->events && list->formats ? 0 : error_no_memory(error);
}

/* @list must be empty, and needs releasing after a failure too. @fallback stands in for no -e. */
int event_list_expand(struct event_list *list, const struct settings *settings,
		      const char *fallback, struct error *error)
{
	const char *const *typed = settings->list_count ? settings->lists : &fallback;
	const size_t count = settings->list_count ?: 1;
	char **lists = calloc(count, sizeof(*lists));
	size_t made = 0;
	int err;

	while (lists && made < count && (lists[made] = tidy(typed[made])))
		made++;
	err = made < count ? error_no_memory(error) :
			     expand_lists(list, settings, (const char *const *)lists, count, error);
	while (made)
		free(lists[--made]);
	free(lists);
	return err;
}

/* Makes @start point into @list. */
void event_list_attach(const struct event_list *list, struct ktracer_start *start)
{
	start->events = (uintptr_t)list->events;
	start->trigger = list->has_trigger ? (uintptr_t)&list->condition : 0;
	start->label = (uintptr_t)list->label;
	start->formats = list->formats && *list->formats ? (uintptr_t)list->formats : 0;
}

void event_list_release(struct event_list *list)
{
	expansion_release(&list->expansion);
	free(list->label);
	free(list->events);
	free(list->formats);
}
