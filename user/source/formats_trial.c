// SPDX-License-Identifier: GPL-2.0-only
/*
 * The parser crashes on some damaged formats, such as one that gives __print_flags() a field that
 * does not exist. On others it divides by zero, recurses without bound or never ends.
 */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "source/formats_trial.h"
#include "source/guard.h"

#define TICKS_PER_FORMAT (2 * GUARD_TICKS_PER_SECOND)
#define TICKS_IN_ALL (30 * GUARD_TICKS_PER_SECOND)
#define GROWTH_MAX_KIB (256 << 10)

/* The child's. @tep is NULL once it is being freed. */
static struct {
	struct tep_handle *volatile tep;
	int formats;
	int ticks;
	int format_start;
} trial;

static void tick(int number)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler): it only reads a counter. */
	int formats = trial.tep ? tep_get_events_count(trial.tep) : trial.formats;

	if (formats != trial.formats) {
		trial.formats = formats;
		trial.format_start = trial.ticks;
	}
	if (++trial.ticks > TICKS_IN_ALL || trial.ticks - trial.format_start > TICKS_PER_FORMAT)
		_exit(GUARD_SLOW);
	/* NOLINTNEXTLINE(bugprone-signal-handler): it makes bare system calls. */
	guard_check_growth(GROWTH_MAX_KIB);
}

static void run_trial(struct tep_handle *tep, char *text)
{
	struct error error;

	trial.tep = tep;
	guard_start(tick);
	formats_parse_trusted(tep, text, &error);
	guard_check_growth(GROWTH_MAX_KIB);
	trial.tep = NULL;
	tep_free(tep);
	_exit(GUARD_SAFE);
}

/**
 * formats_try() - find out whether formats can be parsed and freed without harm
 * @tep: as for formats_parse(); stays as it is
 * @text: likewise
 * @error: describes a failure
 *
 * Return: 0, even if they are malformed, or a negative errno.
 */
int formats_try(struct tep_handle *tep, char *text, struct error *error)
{
	/* If the program was started with SIGCHLD ignored, the verdict would be thrown away. */
	sighandler_t before = signal(SIGCHLD, SIG_DFL);
	pid_t child = fork();
	int err = child < 0 ? -errno : 0;
	enum guard_verdict verdict;

	if (child == 0)
		run_trial(tep, text);
	verdict = err ? GUARD_CRASHES : guard_wait(child);
	signal(SIGCHLD, before);
	if (err)
		return error_set(error, err, "formats: cannot start a process to try them: %m");
	switch (verdict) {
	case GUARD_SAFE:
		return 0;
	case GUARD_SLOW:
		return error_set(error, -EBADMSG, "formats: libtraceevent takes too long on them");
	case GUARD_LARGE:
		return error_set(error, -EBADMSG,
				 "formats: libtraceevent needs over %d MiB for them",
				 GROWTH_MAX_KIB >> 10);
	default:
		return error_set(error, -EBADMSG,
				 "formats: too damaged for libtraceevent to parse");
	}
}
