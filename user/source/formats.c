// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "source/formats.h"

#define SYSTEM_LINE "system: "
#define TRIAL_CPU_SECONDS 60

/* As formats_parse(), for text straight from the module. It forks no child for a capture to see. */
int formats_parse_trusted(struct tep_handle *tep, char *text, struct error *error)
{
	if (strncmp(text, SYSTEM_LINE, strlen(SYSTEM_LINE)) != 0)
		return error_set(error, -EBADMSG, "formats: does not start with a system");

	while (text) {
		const char *system = strsep(&text, "\n") + strlen(SYSTEM_LINE);
		char *next = text ? strstr(text, "\n" SYSTEM_LINE) : NULL;
		int before = tep_get_events_count(tep);

		if (next)
			next++;
		/* An event whose print format is beyond the library still has its fields. */
		if (text)
			tep_parse_event(tep, text, next ? (size_t)(next - text) : strlen(text),
					system);
		if (tep_get_events_count(tep) == before)
			return error_set(error, -EBADMSG, "formats: event %d, of %s, is malformed",
					 before + 1, system);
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
