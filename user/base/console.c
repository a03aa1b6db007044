// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/console.h"
#include "base/escape.h"

#define EXIT_TROUBLE 2

static const char *console_program = "ktracer";

/**
 * console_start() - prepare a program, before it opens any file
 * @program: what its notes begin with
 *
 * A standard descriptor that is closed would go to the next file, and notes with it. So it is taken
 * by one that fails as a closed one does.
 */
void console_start(const char *program)
{
	console_program = program;
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/", O_PATH | O_CLOEXEC);
}

/**
 * console_note() - write a line on stderr, after the program's name
 * @format: as for printf()
 * @...: its arguments, which may be untrusted
 */
void console_note(const char *format, ...)
{
	struct output out;
	char text[2048];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	output_init(&out, STDERR_FILENO);
	output_string(&out, console_program);
	output_string(&out, ": ");
	escape_string(&out, text);
	output_char(&out, '\n');
	output_flush(&out);
}

/**
 * console_finish() - close the terminal after a mode has written its results
 * @terminal: the terminal
 * @err: how the mode has fared so far; a failure is passed on
 * @error: describes a failure
 *
 * Return: @err, or a negative errno if the results could not be written.
 */
int console_finish(struct terminal *terminal, int err, struct error *error)
{
	int write_err = terminal_close(terminal);

	if (err < 0 || !write_err)
		return err;
	return error_set(error, write_err, "standard output: %m");
}

/* Turns how a program has fared, an exit status or a negative errno, into its exit status. */
int console_exit_status(int status, const struct error *error)
{
	if (status >= 0)
		return status;
	/* Whoever was reading has seen enough. */
	if (status == -EPIPE)
		return 0;
	console_note("%s", error->text);
	return EXIT_TROUBLE;
}
