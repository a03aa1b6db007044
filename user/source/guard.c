// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "source/guard.h"

#define TICKS_PER_SECOND 20
#define TICK_US (1000000 / TICKS_PER_SECOND)
/* Less than the parent has, so that what passes here is sure to fit there. */
#define STACK_MAX (1 << 20)

static struct {
	const struct guard *guard;
	long start_kib;
	int progress;
	int ticks;
	int last_progress_tick;
} watch;

static long peak_kib(void)
{
	struct rusage usage = {};

	/* NOLINTNEXTLINE(bugprone-signal-handler): it is a bare system call. */
	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_maxrss;
}

void guard_check_growth(void)
{
	if (peak_kib() - watch.start_kib > watch.guard->growth_mib * 1024L)
		_exit(GUARD_LARGE);
}

static void tick(int number)
{
	const struct guard *guard = watch.guard;
	const int progress = guard->progress ? guard->progress() : 0;

	if (progress != watch.progress) {
		watch.progress = progress;
		watch.last_progress_tick = watch.ticks;
	}
	if (++watch.ticks - watch.last_progress_tick > guard->stall_seconds * TICKS_PER_SECOND ||
	    (guard->total_seconds && watch.ticks > guard->total_seconds * TICKS_PER_SECOND))
		_exit(GUARD_SLOW);
	guard_check_growth();
}

/* Catching the faults keeps them out of the kernel's log and leaves no core file. */
static void give_up(int number)
{
	_exit(GUARD_CRASHES);
}

void guard_start(const struct guard *guard)
{
	static const int fatal[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT };
	static char stack[1 << 16];
	const struct sigaction on_fault = { .sa_handler = give_up, .sa_flags = SA_ONSTACK };
	const struct itimerval timer = { { 0, TICK_US }, { 0, TICK_US } };
	sigset_t none;

	watch.guard = guard;
	watch.start_kib = peak_kib();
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

enum guard_verdict guard_wait(pid_t child)
{
	int status = -1;

	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		;
	if (!WIFEXITED(status) || WEXITSTATUS(status) > GUARD_LARGE)
		return GUARD_CRASHES;
	return WEXITSTATUS(status);
}

int guard_explain(const struct guard *guard, enum guard_verdict verdict, const char *name,
		  struct error *error)
{
	if (verdict == GUARD_SLOW)
		return error_set(error, -EBADMSG, "%s: %s takes too long on %s", name,
				 guard->library, guard->pronoun);
	if (verdict == GUARD_LARGE)
		return error_set(error, -EBADMSG, "%s: %s needs over %d MiB for %s", name,
				 guard->library, guard->growth_mib, guard->pronoun);
	return error_set(error, -EBADMSG, "%s: too damaged for %s to %s", name, guard->library,
			 guard->verb);
}

int guard_try(const struct guard *guard, void (*work)(void *data), void *data, const char *name,
	      struct error *error)
{
	/* If the program was started with SIGCHLD ignored, the verdict would be thrown away. */
	sighandler_t before = signal(SIGCHLD, SIG_DFL);
	pid_t child = fork();
	int err = child < 0 ? -errno : 0;
	enum guard_verdict verdict;

	if (!child) {
		guard_start(guard);
		work(data);
		guard_check_growth();
		_exit(GUARD_SAFE);
	}
	verdict = err ? GUARD_CRASHES : guard_wait(child);
	signal(SIGCHLD, before);
	if (err)
		return error_set(error, err, "%s: cannot start a process to try %s: %m", name,
				 guard->pronoun);
	return verdict ? guard_explain(guard, verdict, name, error) : 0;
}
