/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's files that lockdown closes, and changes to the flight recorder. */
#ifndef CAPTURE_CONTROL_H
#define CAPTURE_CONTROL_H

#include "capture/settings.h"

int control_open(const char *name, int flags, struct error *error);
int control_set(const struct settings *settings, note_fn *note, struct error *error);
int control_outer_pid(uint64_t pid, struct error *error);
int control_mark(const char *text, struct error *error);

#endif
