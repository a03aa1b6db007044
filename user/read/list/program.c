// SPDX-License-Identifier: GPL-2.0-only
/* The functions of a program, for --list. */
#include <stdio.h>
#include <stdlib.h>

#include "base/json.h"
#include "capture/events/user_functions.h"
#include "read/list/listing.h"

static int compare_names(const void *left, const void *right)
{
	const struct program_function *a = left, *b = right;

	return strcmp(a->name, b->name)			   ?:
		       a->is_superseded - b->is_superseded ?:
							     strcmp(a->symbol, b->symbol);
}

static void spell_arguments(const struct user_functions *functions,
			    const struct program_function *function, char *text)
{
	struct program_prototype prototype;

	*text = '\0';
	program_types_find(functions->dwarf, &functions->program, function, &prototype);
	for (unsigned int i = 0; i < prototype.count; i++) {
		if (i)
			*text++ = ',';
		user_argument_spell(&prototype.parameters[i], text);
		text += strlen(text);
	}
}

static int list_function(struct listing *listing, const char *kind,
			 const struct user_functions *functions,
			 const struct program_function *function)
{
	char arguments[PROTOTYPE_PARAMETERS * USER_ARGUMENT_SIZE], *name;
	bool is_old = function->is_superseded;
	uint64_t offset;

	if (asprintf(&name, "%s:%s:%s%s%s", kind, functions->file, function->name,
		     is_old ? "@" : "", is_old ? function->version : "") < 0)
		return -ENOMEM;
	/* These would end the item in an event list. */
	for (char *at = strchr(strchr(name, ':') + 1, ':'); (at = strpbrk(at, ", "));)
		*at = '?';
	spell_arguments(functions, function, arguments);
	listing_start_row(listing, "user_function", name, "arguments", arguments);
	if (listing->json) {
		json_string(listing->out, "symbol", function->symbol);
		json_string(listing->out, "path", functions->program.path);
		if (!program_file_offset(&functions->program, function->address, &offset))
			json_hex(listing->out, "offset", offset);
	}
	listing_end_row(listing);
	free(name);
	return 0;
}

static int list_sorted(struct listing *listing, const char *kind,
		       const struct user_functions *functions)
{
	const struct program *program = &functions->program;
	struct program_function *matches = calloc(program->count, sizeof(*matches));
	size_t count = 0;
	int err = 0;

	if (!matches)
		return -ENOMEM;
	for (size_t i = 0; i < program->count; i++)
		if (user_functions_include(functions, &program->functions[i]))
			matches[count++] = program->functions[i];
	qsort(matches, count, sizeof(*matches), compare_names);
	for (size_t i = 0; i < count && !err && !listing->out->error; i++)
		err = list_function(listing, kind, functions, &matches[i]);
	free(matches);
	return err;
}

/* @text is PATH[:GLOB]. */
int list_user_functions(struct listing *listing, const char *kind, const char *text,
			struct error *error)
{
	struct user_functions functions;
	char *whole;
	int err;

	if (asprintf(&whole, "%s%s", text, strchr(text, ':') ? "" : ":*") < 0)
		return error_no_memory(error);
	err = user_functions_open(&functions, whole, error);
	if (!err && list_sorted(listing, kind, &functions))
		err = error_no_memory(error);
	if (!err && functions.program.is_stripped && functions.is_glob)
		listing_miss(listing, "functions that are not exported", "the file is stripped");
	user_functions_close(&functions);
	free(whole);
	return err;
}
