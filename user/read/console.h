/* SPDX-License-Identifier: GPL-2.0-only */
/* What the modes share of talking to the user: notes on stderr, and the end of their results. */
#ifndef READ_CONSOLE_H
#define READ_CONSOLE_H

#include "base/error.h"
#include "base/terminal.h"

__printf(1, 2) void console_note(const char *format, ...);
int console_finish(struct terminal *terminal, int err, struct error *error);

#endif
