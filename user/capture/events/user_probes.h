/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions of a program that PATH:FUNC[+OFFSET][(ARGS)] stands for. */
#ifndef CAPTURE_EVENTS_USER_PROBES_H
#define CAPTURE_EVENTS_USER_PROBES_H

#include "symbols/program_types.h"

#define USER_ARGUMENT_SIZE 96

/**
 * struct user_functions - what a user asked for, and the file that has it
 * @file: PATH as it was typed; owns the other strings
 * @pattern: FUNC
 * @offset: OFFSET, or 0
 * @arguments: ARGS, or NULL
 * @is_glob: whether @pattern has wildcards
 * @program: the file
 * @dwarf: its DWARF, or NULL
 */
struct user_functions {
	char *file;
	const char *pattern;
	uint64_t offset;
	const char *arguments;
	bool is_glob;
	struct program program;
	Dwarf *dwarf;
};

int user_functions_open(struct user_functions *functions, const char *text, struct error *error);
void user_functions_close(struct user_functions *functions);
bool user_functions_include(const struct user_functions *functions,
			    const struct program_function *function);
void user_argument_spell(const struct parameter *parameter, char text[USER_ARGUMENT_SIZE]);

#endif
