// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "source/formats.h"
#include "source/guard.h"

#define SYSTEM_LINE "system: "
#define HANDLED_SYSTEM "kvmmmu"
#define POINTER_FUNCTION "__le16_to_cpup"

/* Each has an ID of 16 bits. */
#define FORMATS_MAX 65536
/* Far beyond any kernel's formats. They bound the time and the stack that printing takes. */
#define FIELDS_MAX 512
#define ARGUMENTS_MAX 256
#define DEPTH_MAX 256
#define TERMS_MAX 8192

/**
 * formats_load_plugins() - load libtraceevent's plugins, if any of a recording's formats need them
 * @tep: has no events yet
 * @text: as for formats_parse()
 *
 * Return: a list for tep_unload_plugins(), or NULL.
 */
struct tep_plugin_list *formats_load_plugins(struct tep_handle *tep, const char *text)
{
	static const char *const needs[] = {
		POINTER_FUNCTION,     "jiffies_to_msecs", "scsi_trace_parse_cdb",
		"xen_hypercall_name", HANDLED_SYSTEM,
	};

	for (size_t i = 0; i < ARRAY_SIZE(needs); i++)
		if (strstr(text, needs[i]))
			return tep_load_plugins(tep);
	return NULL;
}

/* A plugin's function follows the pointer that it is given, so that must lead into the event. */
static bool has_wild_pointer(const char *text)
{
	while ((text = strstr(text, POINTER_FUNCTION))) {
		char end;

		text += strlen(POINTER_FUNCTION);
		if (sscanf(text, "((__le16 *)__get_dynamic_array(%*[a-z_])%c", &end) != 1 ||
		    end != ')')
			return true;
	}
	return false;
}

/*
 * Plugins also replace the kernel's wording of some events, with code that trusts them. Only those
 * of KVM's MMU are kept, which read nothing but numbers and whose formats are beyond the library.
 */
static void restrain_plugins(struct tep_event *format, const char *text)
{
	if (!(format->flags & TEP_EVENT_FL_FAILED) || strcmp(format->system, HANDLED_SYSTEM) != 0)
		format->handler = NULL;
	if (has_wild_pointer(text))
		format->flags |= TEP_EVENT_FL_FAILED;
}

/* Tells the library what the pointers are that events print with "%s". */
static void register_strings(const struct tep_event *format)
{
	const struct tep_print_arg *arg = format->print_fmt.args;

	if (format->flags & TEP_EVENT_FL_FAILED || !arg || arg->type != TEP_PRINT_SYMBOL)
		return;
	for (const struct tep_print_flag_sym *each = arg->symbol.symbols; each; each = each->next) {
		char *quoted;

		/* It strips the quotes, and reads before a shorter string. */
		if (strlen(each->str) < 2 || asprintf(&quoted, "\"%s\"", each->str) < 0)
			continue;
		tep_register_print_string(format->tep, quoted, strtoull(each->value, NULL, 0));
		free(quoted);
	}
}

static bool list_fits(const struct tep_print_arg *arg, int depth, int *terms);

/* Takes the terms of an expression from @terms. */
static bool term_fits(const struct tep_print_arg *arg, int depth, int *terms)
{
	if (!arg)
		return true;
	if (++depth > DEPTH_MAX || --*terms < 0)
		return false;
	switch (arg->type) {
	case TEP_PRINT_FLAGS:
		return term_fits(arg->flags.field, depth, terms);
	case TEP_PRINT_SYMBOL:
		return term_fits(arg->symbol.field, depth, terms);
	case TEP_PRINT_TYPE:
		return term_fits(arg->typecast.item, depth, terms);
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
		return term_fits(arg->hex.field, depth, terms) &&
		       term_fits(arg->hex.size, depth, terms);
	case TEP_PRINT_INT_ARRAY:
		return term_fits(arg->int_array.field, depth, terms) &&
		       term_fits(arg->int_array.count, depth, terms) &&
		       term_fits(arg->int_array.el_size, depth, terms);
	case TEP_PRINT_FUNC:
		return list_fits(arg->func.args, depth, terms);
	case TEP_PRINT_OP:
		return term_fits(arg->op.left, depth, terms) &&
		       term_fits(arg->op.right, depth, terms);
	default:
		return true;
	}
}

static bool list_fits(const struct tep_print_arg *arg, int depth, int *terms)
{
	for (int count = 0; arg; arg = arg->next)
		if (++count > ARGUMENTS_MAX || !term_fits(arg, depth, terms))
			return false;
	return true;
}

static bool parse_event(struct tep_handle *tep, const char *system, const char *text)
{
	int before = tep_get_events_count(tep);
	struct tep_event *format = NULL;
	int terms = TERMS_MAX;

	/* An event whose print format is beyond the library still has its fields. */
	tep_parse_format(tep, &format, text, strlen(text), system);
	if (tep_get_events_count(tep) == before || !format ||
	    format->format.nr_common + format->format.nr_fields > FIELDS_MAX)
		return false;
	restrain_plugins(format, text);
	if (!(format->flags & TEP_EVENT_FL_FAILED) && !list_fits(format->print_fmt.args, 0, &terms))
		format->flags |= TEP_EVENT_FL_FAILED;
	if (!strcmp(system, "ktracer") && !strcmp(format->name, FORMATS_STRINGS))
		register_strings(format);
	return true;
}

/* As formats_parse(), for text straight from the module. It forks no child for a capture to see. */
int formats_parse_trusted(struct tep_handle *tep, char *text, struct error *error)
{
	if (strncmp(text, SYSTEM_LINE, strlen(SYSTEM_LINE)) != 0)
		return error_set(error, -EBADMSG, "formats: does not start with a system");

	for (int number = tep_get_events_count(tep) + 1; text; number++) {
		const char *system = strsep(&text, "\n") + strlen(SYSTEM_LINE);
		char *next = text ? strstr(text, "\n" SYSTEM_LINE) : NULL;

		if (next)
			*next++ = '\0';
		if (!text || !parse_event(tep, system, text))
			return error_set(error, -EBADMSG, "formats: event %d, of %s, is malformed",
					 number, system);
		text = next;
	}
	return 0;
}

/* What a child is parsing; NULL once that is being freed. */
static struct tep_handle *volatile trial_tep;

static int count_parsed(void)
{
	return trial_tep ? tep_get_events_count(trial_tep) : -1;
}

/*
 * The parser crashes on some damaged formats, such as one that gives __print_flags() a field that
 * does not exist. On others it divides by zero, recurses without bound or never ends.
 */
static const struct guard parser_guard = {
	.library = "libtraceevent",
	.verb = "parse",
	.pronoun = "them",
	.progress = count_parsed,
	.stall_seconds = 2,
	.total_seconds = 30,
	.growth_mib = 256,
};

static void try_parsing(void *text)
{
	struct tep_handle *tep = trial_tep;
	struct error error;

	formats_parse_trusted(tep, text, &error);
	trial_tep = NULL;
	tep_free(tep);
}

/**
 * formats_parse() - hand a series of event formats to libtraceevent
 * @tep: receives the events
 * @text: for each event, a line "system: NAME" and a tracefs format; it is modified
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int formats_parse(struct tep_handle *tep, char *text, struct error *error)
{
	size_t count = 1;
	int err;

	for (const char *at = text; (at = strchr(at, '\n')); at++)
		count += !strncmp(at + 1, SYSTEM_LINE, strlen(SYSTEM_LINE));
	if (count > FORMATS_MAX)
		return error_set(error, -EBADMSG, "formats: more than the %d that can have an ID",
				 FORMATS_MAX);
	trial_tep = tep;
	err = guard_try(&parser_guard, try_parsing, text, "formats", error);
	trial_tep = NULL;
	return err ?: formats_parse_trusted(tep, text, error);
}
