/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding a program or a library by the name that a user knows it by. */
#ifndef SYMBOLS_PROGRAM_PATH_H
#define SYMBOLS_PROGRAM_PATH_H

#include "symbols/program.h"

int program_open_by_name(struct program *program, const char *name, struct error *error);

#endif
