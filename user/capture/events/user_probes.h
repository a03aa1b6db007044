/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions of a program that PATH:FUNC[+OFFSET][(ARGS)] stands for. */
#ifndef CAPTURE_EVENTS_USER_PROBES_H
#define CAPTURE_EVENTS_USER_PROBES_H

#include "symbols/program_types.h"

#define USER_ARGUMENT_SIZE 96
#define USER_ARGUMENTS_SIZE (PROTOTYPE_PARAMETERS * USER_ARGUMENT_SIZE)

struct user_functions {
	char *file; /* PATH as it was typed. It owns the other strings. */
	const char *pattern; /* FUNC */
	uint64_t offset;
	const char *arguments; /* NULL without parentheses. */
	bool is_glob;
	struct program program;
	Dwarf *dwarf; /* May be NULL. */
};

int user_functions_open(struct user_functions *functions, const char *text, struct error *error);
void user_functions_close(struct user_functions *functions);
bool user_functions_include(const struct user_functions *functions,
			    const struct program_function *function);
const char *user_arguments_spell(const struct program_prototype *prototype,
				 char text[USER_ARGUMENTS_SIZE]);

#endif
