/* SPDX-License-Identifier: GPL-2.0-only */
/* The command line of ktrace-read. */
#ifndef READ_OPTIONS_H
#define READ_OPTIONS_H

#include "read/mode.h"

int options_parse(struct options *options, int argc, char **argv, struct error *error);
int options_run(struct options *options, struct error *error);
void options_release(struct options *options);

#endif
