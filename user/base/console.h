/* SPDX-License-Identifier: GPL-2.0-only */
/* What the programs share of talking to the user: notes on stderr, and the end of their results. */
#ifndef BASE_CONSOLE_H
#define BASE_CONSOLE_H

#include "base/error.h"
#include "base/terminal.h"

void console_start(const char *program);
int console_exit_status(int status, const struct error *error);
__printf(1, 2) void console_note(const char *format, ...);
int console_finish(struct terminal *terminal, int err, struct error *error);

/* Prints a note that may be empty. */
static inline void console_warn(const struct error *note)
{
	if (*note->text)
		console_note("%s", note->text);
}

#endif
