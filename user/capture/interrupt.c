// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/monotonic.h"
#include "capture/interrupt.h"

/* timeout(1) signals its child and then the process group, which is one request. */
#define ECHO (300 * NSEC_PER_MSEC)

static sigset_t requests;
static uint64_t first_time;
static bool wants_snapshot;
static volatile sig_atomic_t was_asked, farewell = SIGTERM;

/* Returns whether the request repeats an earlier one. */
static bool note_request(int number, int code)
{
	const uint64_t time = monotonic_now();

	if (!was_asked) {
		/* Ctrl-C has reached the command too, which may take a second one as "abort". */
		farewell = number == SIGINT && code == SI_KERNEL ? 0 : number;
		first_time = time;
		was_asked = true;
	}
	return time - first_time > ECHO;
}

/*
 * Blocks the requests, so that none cuts the finishing of a file short. Returns a descriptor that
 * is readable after a request, SIGCHLD or SIGUSR1; or a negative errno.
 */
int interrupt_open(struct error *error)
{
	struct sigaction hangup;
	sigset_t set;
	int fd;

	sigemptyset(&requests);
	sigaddset(&requests, SIGINT);
	sigaddset(&requests, SIGTERM);
	/* nohup asks to outlive the terminal. */
	if (sigaction(SIGHUP, NULL, &hangup) || hangup.sa_handler != SIG_IGN)
		sigaddset(&requests, SIGHUP);
	set = requests;
	sigaddset(&set, SIGCHLD);
	sigaddset(&set, SIGUSR1);
	sigprocmask(SIG_BLOCK, &set, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	/* A handler may take the signal between poll() and read(). */
	fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	return fd < 0 ? error_set(error, -errno, "cannot catch signals: %m") : fd;
}

/* Takes a signal from the descriptor, if there is one, and returns whether it insists. */
bool interrupt_read(int fd)
{
	struct signalfd_siginfo info;

	if (read(fd, &info, sizeof(info)) != sizeof(info) || info.ssi_signo == SIGCHLD)
		return false;
	if (info.ssi_signo != SIGUSR1)
		return note_request(info.ssi_signo, info.ssi_code);
	wants_snapshot = true;
	return false;
}

/* Returns whether interrupt_read() has taken a SIGUSR1 since the last call. */
bool interrupt_take_snapshot_request(void)
{
	bool was_wanted = wants_snapshot;

	wants_snapshot = false;
	return was_wanted;
}

static void handle_request(int number, siginfo_t *info, void *context)
{
	if (!note_request(number, info->si_code))
		return;
	signal(number, SIG_DFL);
	raise(number);
}

/*
 * Chooses whether a repeated request ends the program at once. Allow that while output may block
 * and there is no file to finish.
 */
void interrupt_allow_abort(bool is_allowed)
{
	const struct sigaction action = {
		.sa_sigaction = handle_request,
		.sa_mask = requests,
		.sa_flags = SA_SIGINFO | SA_RESTART,
	};

	for (int number = 1; is_allowed && number < NSIG; number++)
		if (sigismember(&requests, number) == 1)
			sigaction(number, &action, NULL);
	sigprocmask(is_allowed ? SIG_UNBLOCK : SIG_BLOCK, &requests, NULL);
}

bool interrupt_was_asked(void)
{
	return was_asked;
}

/* Returns the signal for a command that outlasts its capture, or 0 if the terminal gave it one. */
int interrupt_farewell(void)
{
	return farewell;
}
