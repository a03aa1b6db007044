// SPDX-License-Identifier: GPL-2.0-only
/*
 * The parser crashes on some damaged formats, such as one that gives __print_flags() a field that
 * does not exist. On others it divides by zero, recurses without bound or never ends.
 */
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "source/formats_trial.h"

/* The ticks count CPU time, so a busy machine fails no good format. */
#define TICK_US 50000
#define TICKS_PER_FORMAT 40
#define TICKS_IN_ALL 600
#define GROWTH_MAX_KIB (256 << 10)
/* Less than the parent has, so that what passes here is sure to fit there. */
#define STACK_MAX (1 << 20)

enum verdict {
	VERDICT_SAFE,
	VERDICT_CRASHES,
	VERDICT_SLOW,
	VERDICT_LARGE
};

/* The child's. @tep is NULL once it is being freed. */
static struct {
	struct tep_handle *volatile tep;
	long start_kib;
	int formats;
	int ticks;
	int format_start;
} trial;

static long peak_kib(void)
{
	struct rusage usage = {};

	/* NOLINTNEXTLINE(bugprone-signal-handler): it is a bare system call. */
	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_maxrss;
}

static void check_growth(void)
{
	if (peak_kib() - trial.start_kib > GROWTH_MAX_KIB)
		_exit(VERDICT_LARGE);
}

static void tick(int number)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler): it only reads a counter. */
	int formats = trial.tep ? tep_get_events_count(trial.tep) : trial.formats;

	if (formats != trial.formats) {
		trial.formats = formats;
		trial.format_start = trial.ticks;
	}
	if (++trial.ticks > TICKS_IN_ALL || trial.ticks - trial.format_start > TICKS_PER_FORMAT)
		_exit(VERDICT_SLOW);
	check_growth();
}

static void give_up(int number)
{
	_exit(VERDICT_CRASHES);
}

/* Catching the faults keeps them out of the kernel's log and leaves no core file. */
static void set_guards(void)
{
	static const int fatal[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT };
	static char stack[1 << 16];
	const struct sigaction on_fault = { .sa_handler = give_up, .sa_flags = SA_ONSTACK };
	const struct itimerval timer = { { 0, TICK_US }, { 0, TICK_US } };
	sigset_t none;

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		sigaction(fatal[i], &on_fault, NULL);
	setrlimit(RLIMIT_STACK, &(struct rlimit){ STACK_MAX, STACK_MAX });
	signal(SIGPROF, tick);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setitimer(ITIMER_PROF, &timer, NULL);
	/* The C library says why it aborts. */
	close(STDERR_FILENO);
}

static void run_trial(struct tep_handle *tep, char *text)
{
	struct error error;

	trial.tep = tep;
	trial.start_kib = peak_kib();
	set_guards();
	formats_parse_trusted(tep, text, &error);
	check_growth();
	trial.tep = NULL;
	tep_free(tep);
	_exit(VERDICT_SAFE);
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
	int err = child < 0 ? -errno : 0, status = -1;

	if (child == 0)
		run_trial(tep, text);
	while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
		;
	signal(SIGCHLD, before);
	if (err)
		return error_set(error, err, "formats: cannot start a process to try them: %m");
	switch (WIFEXITED(status) ? WEXITSTATUS(status) : VERDICT_CRASHES) {
	case VERDICT_SAFE:
		return 0;
	case VERDICT_SLOW:
		return error_set(error, -EBADMSG, "formats: libtraceevent takes too long on them");
	case VERDICT_LARGE:
		return error_set(error, -EBADMSG,
				 "formats: libtraceevent needs over %d MiB for them",
				 GROWTH_MAX_KIB >> 10);
	default:
		return error_set(error, -EBADMSG,
				 "formats: too damaged for libtraceevent to parse");
	}
}
