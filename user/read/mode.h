/* SPDX-License-Identifier: GPL-2.0-only */
/* The things that ktrace-read does. Each is a file of its own, and a line in modes.h. */
#ifndef READ_MODE_H
#define READ_MODE_H

#include <stdbool.h>

#include "base/option.h"
#include "filter/filter.h"
#include "read/capture_options.h"

/**
 * struct replay_options - how to show a timeline
 * @speed: recorded seconds for each real one; 0 for as fast as can be
 * @lanes: whether to give each CPU a column
 */
struct replay_options {
	double speed;
	bool lanes;
};

struct mode;

/**
 * struct options - the command line
 * @mode: what to do
 * @value: the value of the mode's own option, if it takes one
 * @file: the operand: a recording, or NULL for the flight recorder
 * @command: the words after "--", ended by NULL; NULL if there are none
 * @output: the file to write, or NULL
 * @json: whether results are for programs
 * @no_pager: whether to write straight to a terminal
 * @settings: what to record
 * @filter: which events to show
 * @replay: how to show them
 */
struct options {
	const struct mode *mode;
	const char *value;
	const char *file;
	char **command;
	const char *output;
	bool json;
	bool no_pager;
	struct settings settings;
	struct filter filter;
	struct replay_options replay;
};

/* What a mode takes besides the common options. */
enum mode_takes {
	TAKES_FILE = 1 << 0,
	TAKES_COMMAND = 1 << 1,
	TAKES_OUTPUT = 1 << 2,
	TAKES_SETTINGS = 1 << 3,
	TAKES_CAPTURE = 1 << 4,
	TAKES_FILTER = 1 << 5,
	TAKES_REPLAY = 1 << 6,
};

/**
 * struct mode - one thing to do
 * @name: its long option
 * @value: what --help calls that option's value; NULL if it takes none
 * @summary: its line in --help
 * @takes: bits of enum mode_takes
 * @run: does it, and returns the exit status or a negative errno
 */
struct mode {
	const char *name;
	const char *value;
	const char *summary;
	unsigned int takes;
	int (*run)(const struct options *options, struct error *error);
};

#endif
