// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "source/formats.h"

#define SYSTEM_LINE "system: "
#define HANDLED_SYSTEM "kvmmmu"
#define POINTER_FUNCTION "__le16_to_cpup"
#define TRIAL_CPU_SECONDS 60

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

static bool parse_event(struct tep_handle *tep, const char *system, const char *text)
{
	int before = tep_get_events_count(tep);
	struct tep_event *format = NULL;

	/* An event whose print format is beyond the library still has its fields. */
	tep_parse_format(tep, &format, text, strlen(text), system);
	if (tep_get_events_count(tep) == before || !format)
		return false;
	restrain_plugins(format, text);
	if (!strcmp(system, "ktracer") && !strcmp(format->name, FORMATS_STRINGS))
		register_strings(format);
	return true;
}

/* As formats_parse(), for text straight from the module. It forks no child for a capture to see. */
int formats_parse_trusted(struct tep_handle *tep, char *text, struct error *error)
{
	if (strncmp(text, SYSTEM_LINE, strlen(SYSTEM_LINE)) != 0)
		return error_set(error, -EBADMSG, "formats: does not start with a system");

	while (text) {
		const char *system = strsep(&text, "\n") + strlen(SYSTEM_LINE);
		char *next = text ? strstr(text, "\n" SYSTEM_LINE) : NULL;

		if (next)
			*next++ = '\0';
		if (!text || !parse_event(tep, system, text))
			return error_set(error, -EBADMSG, "formats: event %d, of %s, is malformed",
					 tep_get_events_count(tep) + 1, system);
		text = next;
	}
	return 0;
}

static void give_up(int number)
{
	_exit(EXIT_FAILURE);
}

/*
 * libtraceevent's parser crashes on some damaged formats, such as one that gives __print_flags() a
 * field that does not exist. So a child tries them first.
 */
static bool breaks_parser(struct tep_handle *tep, char *text, struct error *error)
{
	static const int fatal[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGXCPU };
	const struct rlimit limit = { TRIAL_CPU_SECONDS, TRIAL_CPU_SECONDS + 1 };
	pid_t child = fork();
	int status = 0;

	if (child == 0) {
		for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
			signal(fatal[i], give_up);
		setrlimit(RLIMIT_CPU, &limit);
		formats_parse_trusted(tep, text, error);
		_exit(EXIT_SUCCESS);
	}
	while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
		;
	return status;
}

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
	if (breaks_parser(tep, text, error))
		return error_set(error, -EBADMSG,
				 "formats: too damaged for libtraceevent to parse");
	return formats_parse_trusted(tep, text, error);
}
