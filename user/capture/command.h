/* SPDX-License-Identifier: GPL-2.0-only */
/* A program to trace, held back until the capture is ready for its execve. */
#ifndef CAPTURE_COMMAND_H
#define CAPTURE_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

/**
 * struct command - all zero is none
 * @name: what the user called it
 * @pid: its process, or 0 if there is none to wait for
 * @gate: a socket to that process while it is held
 * @is_held: whether it has yet to be released
 * @status: once it has ended, its exit status, or 128 plus the signal that killed it
 */
struct command {
	const char *name;
	pid_t pid;
	int gate;
	bool is_held;
	int status;
};

int command_prepare(struct command *command, char **words, struct error *error);
int command_release(struct command *command, struct error *error);
bool command_has_ended(struct command *command);
void command_cancel(struct command *command);

#endif
