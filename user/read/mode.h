/* SPDX-License-Identifier: GPL-2.0-only */
/* The things that ktrace-read does. Each is a file of its own, and a row in options.c. */
#ifndef READ_MODE_H
#define READ_MODE_H

#include <stdbool.h>

#include "base/error.h"

struct mode;

/**
 * struct options - the command line
 * @mode: what to do
 * @file: the recording, or NULL for the flight recorder
 * @json: whether results are for programs
 * @no_pager: whether to write straight to a terminal
 */
struct options {
	const struct mode *mode;
	const char *file;
	bool json;
	bool no_pager;
};

/**
 * struct mode - one thing to do
 * @name: its long option
 * @summary: its line in --help
 * @takes_file: whether a recording may be named
 * @run: does it, and returns the exit status or a negative errno
 */
struct mode {
	const char *name;
	const char *summary;
	bool takes_file;
	int (*run)(const struct options *options, struct error *error);
};

extern const struct mode replay_mode;
extern const struct mode info_mode;
extern const struct mode help_mode;
extern const struct mode version_mode;

#endif
