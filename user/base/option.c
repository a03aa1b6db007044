// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>
#include <stdio.h>

#include "base/option.h"

#define OPTIONS_MAX 64
#define SUMMARY_COLUMN 26
#define QUOTED_MAX 120

/* getopt_long() returns a row's index after this, which lies beyond any character. */
#define FIRST_LONG 0x100
#define OPERAND 1

struct index {
	struct option longs[OPTIONS_MAX + 1];
	char shorts[2 * OPTIONS_MAX + 3];
	const struct option_spec *specs[OPTIONS_MAX];
	struct option_group *groups[OPTIONS_MAX];
	int rows_by_letter[FIRST_LONG];
	int count;
};

static void index_group(struct index *index, struct option_group *group)
{
	char *letter = strchr(index->shorts, '\0');

	for (const struct option_spec *spec = group->specs;
	     spec->name && index->count < OPTIONS_MAX; spec++) {
		index->longs[index->count] = (struct option){
			.name = spec->name,
			.has_arg = spec->value ? required_argument : no_argument,
			.val = FIRST_LONG + index->count,
		};
		index->specs[index->count] = spec;
		index->rows_by_letter[(unsigned char)spec->letter] = index->count;
		index->groups[index->count++] = group;
		if (spec->letter)
			*letter++ = spec->letter;
		if (spec->letter && spec->value)
			*letter++ = ':';
	}
}

static int refuse(int found, const char *word, struct error *error)
{
	const char *help = program_invocation_short_name;

	if (found == ':')
		return error_set(error, -EINVAL, "%s: needs a value; see %s --help", word, help);
	if (optopt >= FIRST_LONG)
		return error_set(error, -EINVAL, "%s: takes no value; see %s --help", word, help);
	if (optopt)
		return error_set(error, -EINVAL, "-%c: no such option; see %s --help", optopt,
				 help);
	return error_set(error, -EINVAL, "%s: no such option; see %s --help", word, help);
}

static int apply(const struct index *index, int found, struct error *error)
{
	int row = found >= FIRST_LONG ? found - FIRST_LONG : index->rows_by_letter[found];
	const struct option_spec *spec = index->specs[row];
	struct error cause;
	const char *cut;
	int err;

	index->groups[row]->used = spec;
	err = spec->apply(index->groups[row]->target, spec->value ? optarg : spec->name, &cause);
	if (!err)
		return 0;
	if (!spec->value)
		return error_set(error, err, "%s", cause.text);
	/* A long value must not push the cause out of the message. */
	cut = strlen(optarg) > QUOTED_MAX ? "..." : "";
	if (found < FIRST_LONG)
		return error_set(error, err, "-%c %.*s%s: %s", found, QUOTED_MAX, optarg, cut,
				 cause.text);
	return error_set(error, err, "--%s %.*s%s: %s", spec->name, QUOTED_MAX, optarg, cut,
			 cause.text);
}

/*
 * The operands are moved to the start of @argv, and a NULL follows them. An option that takes no
 * value is given its own name as the value.
 */
int option_parse(struct option_group *groups, size_t count, int argc, char **argv,
		 struct operands *operands, struct error *error)
{
	struct index index = { .shorts = "-:" };
	int found, err = 0;

	for (size_t i = 0; i < count; i++)
		index_group(&index, &groups[i]);
	*operands = (struct operands){ .words = argv + 1 };
	opterr = 0;
	optind = 0;
	while (!err && (found = getopt_long(argc, argv, index.shorts, index.longs, NULL)) != -1) {
		if (found == OPERAND)
			operands->words[operands->count++] = optarg;
		else if (found == '?' || found == ':')
			err = refuse(found, argv[optind - 1], error);
		else
			err = apply(&index, found, error);
	}
	operands->before_dashes = operands->count;
	while (!err && optind < argc)
		operands->words[operands->count++] = argv[optind++];
	operands->words[operands->count] = NULL;
	return err;
}

/* Prints an option's line for --help. */
void option_describe(struct output *out, const struct option_spec *spec)
{
	char letter[] = { '-', spec->letter, ',', '\0' }, form[64];
	int width = snprintf(form, sizeof(form), "  %3s --%s %s", spec->letter ? letter : "",
			     spec->name, spec->value ?: "");

	output_string(out, form);
	output_spaces(out, width < SUMMARY_COLUMN ? SUMMARY_COLUMN - width : 1);
	output_string(out, spec->summary);
	output_char(out, '\n');
}

void option_describe_group(struct output *out, const struct option_group *group)
{
	output_format(out, "%s:\n", group->title);
	for (const struct option_spec *spec = group->specs; spec->name; spec++)
		option_describe(out, spec);
	output_char(out, '\n');
}
