/* SPDX-License-Identifier: GPL-2.0-only */
/* A program to trace, held back until the capture is ready for its execve. */
#ifndef CAPTURE_COMMAND_H
#define CAPTURE_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

/* All zero is no command. */
struct command {
	const char *name;
	pid_t pid; /* 0 if there is nothing to wait for. */
	int gate; /* A socket to the process while it is held. */
	bool is_held;
	int status; /* Its exit status, or 128 plus the signal that killed it. */
};

int command_prepare(struct command *command, char **words, struct error *error);
int command_release(struct command *command, struct error *error);
bool command_has_ended(struct command *command);
void command_cancel(struct command *command);

#endif
