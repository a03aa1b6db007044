// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/terminal.h"

static void run_pager(int input, const char *command)
{
	signal(SIGPIPE, SIG_DFL);
	/* Quit if it all fits on the screen, pass colours on, and leave the text there. */
	setenv("LESS", "FRX", 0);
	if (dup2(input, STDIN_FILENO) >= 0) {
		execl("/bin/sh", "sh", "-c", command, NULL);
		execlp("cat", "cat", NULL);
	}
	_exit(127);
}

/* Paging is a convenience: if it cannot be had, the output goes straight to the terminal. */
static void start_pager(struct terminal *terminal)
{
	const char *command = getenv("PAGER");
	int ends[2];
	pid_t pid;

	if (!command)
		command = "if command -v less >/dev/null; then exec less; else exec cat; fi";
	if (!*command || pipe2(ends, O_CLOEXEC))
		return;
	pid = fork();
	if (pid == 0)
		run_pager(ends[0], command);
	close(ends[0]);
	if (pid < 0) {
		close(ends[1]);
		return;
	}
	/* Ctrl-C is the pager's now. To die of it would leave the pager fighting the shell. */
	signal(SIGINT, SIG_IGN);
	terminal->pager = pid;
	terminal->out.fd = ends[1];
}

/**
 * terminal_open() - start writing results
 * @terminal: the terminal
 * @paged: whether a pager is welcome
 */
void terminal_open(struct terminal *terminal, bool paged)
{
	const char *no_color = getenv("NO_COLOR"), *type = getenv("TERM");

	signal(SIGPIPE, SIG_IGN);
	output_init(&terminal->out, STDOUT_FILENO);
	terminal->pager = 0;
	if (!isatty(STDOUT_FILENO) || (type && !strcmp(type, "dumb")))
		return;
	terminal->out.colored = !no_color || !*no_color;
	if (paged)
		start_pager(terminal);
}

/**
 * terminal_close() - write what is left, and wait for the user to leave the pager
 * @terminal: the terminal
 *
 * Return: 0, or the negative errno of the first write that failed; -EPIPE if the reader left.
 */
int terminal_close(struct terminal *terminal)
{
	int err = output_flush(&terminal->out);

	if (terminal->pager) {
		close(terminal->out.fd);
		while (waitpid(terminal->pager, NULL, 0) < 0 && errno == EINTR)
			;
		signal(SIGINT, SIG_DFL);
	}
	return err;
}
