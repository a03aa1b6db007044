// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/compiler.h"
#include "source/guard.h"

#define TICK_US (1000000 / GUARD_TICKS_PER_SECOND)
/* Less than the parent has, so that what passes here is sure to fit there. */
#define STACK_MAX (1 << 20)

static long start_kib;

static long peak_kib(void)
{
	struct rusage usage = {};

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_maxrss;
}

/* Ends the child if its memory has grown by more than @most_kib. A tick may call it. */
void guard_check_growth(long most_kib)
{
	if (peak_kib() - start_kib > most_kib)
		_exit(GUARD_LARGE);
}

static void give_up(int number)
{
	_exit(GUARD_CRASHES);
}

/**
 * guard_start() - make a child end quietly if it faults, and close its standard error
 * @tick: the handler of a signal that comes as the child uses CPU time
 *
 * Catching the faults keeps them out of the kernel's log and leaves no core file.
 */
void guard_start(void (*tick)(int number))
{
	static const int fatal[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT };
	static char stack[1 << 16];
	const struct sigaction on_fault = { .sa_handler = give_up, .sa_flags = SA_ONSTACK };
	const struct itimerval timer = { { 0, TICK_US }, { 0, TICK_US } };
	sigset_t none;

	start_kib = peak_kib();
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

/* Waits for a child to end. If SIGCHLD is ignored, it is taken to have crashed. */
enum guard_verdict guard_wait(pid_t child)
{
	int status = -1;

	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		;
	if (!WIFEXITED(status) || WEXITSTATUS(status) > GUARD_LARGE)
		return GUARD_CRASHES;
	return WEXITSTATUS(status);
}
