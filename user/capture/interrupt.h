/* SPDX-License-Identifier: GPL-2.0-only */
/* Ctrl-C, SIGTERM and SIGHUP: the first asks a capture to end, and a later one insists. */
#ifndef CAPTURE_INTERRUPT_H
#define CAPTURE_INTERRUPT_H

#include <stdbool.h>

#include "base/error.h"

int interrupt_open(struct error *error);
bool interrupt_read(int fd);
void interrupt_allow_abort(bool is_allowed);
bool interrupt_take_snapshot_request(void);
bool interrupt_was_asked(void);
int interrupt_farewell(void);

#endif
