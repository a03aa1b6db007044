// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/identifier.h"
#include "base/nearest.h"
#include "base/number.h"
#include "capture/events/user_functions.h"
#include "symbols/program_path.h"

#define CALL_OPERATOR "operator()"

/* Cuts off a final "(...)" and returns its inside. A name of C++ may hold parentheses too. */
static const char *cut_arguments(char *text)
{
	size_t length = strlen(text), call = strlen(CALL_OPERATOR);
	int depth = 0;

	if (text[length - 1] != ')' ||
	    (length >= call && !strcmp(text + length - call, CALL_OPERATOR)))
		return NULL;
	for (size_t i = length - 1; i; i--) {
		depth += (text[i] == ')') - (text[i] == '(');
		if (!depth) {
			text[i] = '\0';
			text[length - 1] = '\0';
			return text + i + 1;
		}
	}
	return NULL;
}

static int parse(struct user_functions *functions, struct error *error)
{
	char *rest = functions->file, *plus;

	strsep(&rest, ":");
	if (!rest || !*rest || !*functions->file)
		return error_set(error, -EINVAL, "expected PATH:FUNC, as in uprobe:libc:malloc");
	functions->arguments = cut_arguments(rest);
	plus = strrchr(rest, '+');
	if (plus && !number_parse(plus + 1, 0, &functions->offset))
		*plus = '\0';
	functions->pattern = rest;
	functions->is_glob = strpbrk(rest, "*?[");
	return 0;
}

/* An IFUNC is never included: its code runs once, to pick the function that gets the calls. */
bool user_functions_include(const struct user_functions *functions,
			    const struct program_function *function)
{
	return !function->is_indirect && program_function_matches(function, functions->pattern);
}

static int explain_absence(const struct user_functions *functions, struct error *error)
{
	const struct program *program = &functions->program;
	struct nearest nearest = { .wanted = functions->pattern };

	if (program_imports(program, functions->pattern))
		return error_set(error, -ENOENT,
				 "it comes from a library; name that in place of %s",
				 functions->file);
	if (program_types_is_inlined(functions->dwarf, functions->pattern))
		return error_set(error, -ENOENT, "it was inlined everywhere in %s; %s",
				 program->path, "probe a caller, or mark it noinline");
	for (size_t i = 0; i < program->count; i++)
		nearest_offer(&nearest, program->functions[i].name);
	if (program->is_stripped)
		return error_set(error, -ENOENT, "%s is stripped, and exports no such function%s",
				 program->path,
				 nearest.count ?
					 nearest_hint(&nearest) :
					 "; install its debug symbols, or build it unstripped");
	return error_set(error, -ENOENT, "no such function in %s%s", program->path,
			 nearest.count ? nearest_hint(&nearest) :
					 "; --list with a glob shows what there is");
}

static int refuse_indirect(const struct user_functions *functions, const char *name,
			   struct error *error)
{
	return error_set(error, -EINVAL, "%s is an IFUNC, which %s --list 'uprobe:%s:*%s_*'%s",
			 name, "only picks an implementation at load time; see those with",
			 functions->file, name,
			 functions->program.is_stripped ? ", after installing debug symbols" : "");
}

static int check_matches(const struct user_functions *functions, struct error *error)
{
	const struct program_function *indirect = NULL;
	const struct program *program = &functions->program;
	bool found = false;

	for (size_t i = 0; i < program->count; i++) {
		const struct program_function *function = &program->functions[i];

		if (!program_function_matches(function, functions->pattern))
			continue;
		if (function->is_indirect)
			indirect = function;
		else
			found = true;
	}
	/* An old version of memcpy is a plain function, but not the one that was meant. */
	if (indirect && (!found || !functions->is_glob))
		return refuse_indirect(functions, indirect->name, error);
	return found ? 0 : explain_absence(functions, error);
}

/**
 * user_functions_open() - read a probe's text and its file
 * @functions: receives them; needs user_functions_close() after a failure too
 * @text: PATH:FUNC[+OFFSET][(ARGS)]
 * @error: describes a failure, without naming the probe
 *
 * Return: 0 if at least one function matches, or a negative errno.
 */
int user_functions_open(struct user_functions *functions, const char *text, struct error *error)
{
	int err;

	*functions = (struct user_functions){ .file = strdup(text) };
	if (!functions->file)
		return error_no_memory(error);
	err = parse(functions, error) ?:
		      program_open_by_name(&functions->program, functions->file, error);
	if (err)
		return err;
	functions->dwarf = program_types_open(&functions->program);
	return check_matches(functions, error);
}

void user_functions_close(struct user_functions *functions)
{
	dwarf_end(functions->dwarf);
	program_close(&functions->program);
	free(functions->file);
}

/* Writes a parameter as a user would in ARGS, as in "count=%dx:u64". */
void user_argument_spell(const struct parameter *parameter, char text[USER_ARGUMENT_SIZE])
{
	const char *name = parameter->name;
	struct scalar type = parameter->type;
	char place[32];

	if (!identifier_is_valid(name) || (*name >= '0' && *name <= '9'))
		name = "arg";
	if (parameter->reg)
		snprintf(place, sizeof(place), "%%%s", parameter->reg);
	else
		snprintf(place, sizeof(place), "+%u(%%sp)", parameter->stack_offset);
	if (type.class == SCALAR_STRING)
		snprintf(text, USER_ARGUMENT_SIZE, "%.40s=+0(%s):string", name, place);
	else
		snprintf(text, USER_ARGUMENT_SIZE, "%.40s=%s:%c%u", name, place,
			 type.class == SCALAR_POINTER ? 'x' : "us"[type.class == SCALAR_SIGNED],
			 type.size * 8);
}
