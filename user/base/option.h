/* SPDX-License-Identifier: GPL-2.0-only */
/* Command lines, described by tables that both programs can share. */
#ifndef BASE_OPTION_H
#define BASE_OPTION_H

#include <stdbool.h>

#include "base/error.h"
#include "base/output.h"

/* One option. A table ends with an empty one. */
struct option_spec {
	const char *name;
	char letter; /* its short form, or 0 */
	const char *value; /* what --help calls its value; NULL if it takes none */
	const char *summary; /* its line in --help */
	/* Stores it in its group's target; a refusal is prefixed with the option's name. */
	int (*apply)(void *target, const char *value, struct error *error);
};

/* Options that fill in one structure, @target. */
struct option_group {
	const char *title; /* its heading in --help */
	const struct option_spec *specs;
	void *target;
	const struct option_spec *used; /* set to the last of @specs that was given, if any */
};

/* The words of a command line that are not options. */
struct operands {
	char **words;
	int count;
	int before_dashes; /* how many of them came before "--" */
};

int option_parse(struct option_group *groups, size_t count, int argc, char **argv,
		 struct operands *operands, struct error *error);
void option_describe(struct output *out, const struct option_spec *spec);
void option_describe_group(struct output *out, const struct option_group *group);

#endif
