/* SPDX-License-Identifier: GPL-2.0-only */
/* Command lines, described by tables that both programs can share. */
#ifndef BASE_OPTION_H
#define BASE_OPTION_H

#include <stdbool.h>

#include "base/error.h"
#include "base/output.h"

/**
 * struct option_spec - one option; a table ends with an empty one
 * @name: its long form
 * @letter: its short form, or 0
 * @value: what --help calls its value; NULL if it takes none
 * @summary: its line in --help
 * @apply: takes note of it in its group's target; a refusal is prefixed with the option's name
 */
struct option_spec {
	const char *name;
	char letter;
	const char *value;
	const char *summary;
	int (*apply)(void *target, const char *value, struct error *error);
};

/**
 * struct option_group - options that fill in one structure
 * @title: its heading in --help
 * @specs: the options
 * @target: the structure
 * @used: set to the last of @specs that was given, if any
 */
struct option_group {
	const char *title;
	const struct option_spec *specs;
	void *target;
	const struct option_spec *used;
};

/**
 * struct operands - the words of a command line that are not options
 * @words: in their order
 * @count: how many
 * @before_dashes: how many of them came before "--"
 */
struct operands {
	char **words;
	int count;
	int before_dashes;
};

int option_parse(struct option_group *groups, size_t count, int argc, char **argv,
		 struct operands *operands, struct error *error);
void option_describe(struct output *out, const struct option_spec *spec);
void option_describe_group(struct output *out, const struct option_group *group);

#endif
