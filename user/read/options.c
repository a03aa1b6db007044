// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>

#include "read/options.h"

#define SEE_HELP "; see ktrace-read --help"

/* getopt_long() returns a row's index after one of these, which lie beyond any character. */
#define FIRST_MODE 0x100
#define FIRST_SETTING 0x200

/**
 * struct setting - an option that is not a mode
 * @name: its long option
 * @summary: its line in --help
 * @apply: takes note of it
 */
struct setting {
	const char *name;
	const char *summary;
	void (*apply)(struct options *options);
};

static void set_json(struct options *options)
{
	options->json = true;
}

static void set_no_pager(struct options *options)
{
	options->no_pager = true;
}

static const struct mode *const modes[] = {
	&replay_mode,
	&info_mode,
	&help_mode,
	&version_mode,
};

static const struct setting settings[] = {
	{ "json", "print JSON; a timeline has one event a line", set_json },
	{ "no-pager", "write straight to the terminal", set_no_pager },
};

static void list_options(struct option *option)
{
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++)
		*option++ = (struct option){ .name = modes[i]->name, .val = FIRST_MODE + i };
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		*option++ = (struct option){ .name = settings[i].name, .val = FIRST_SETTING + i };
	*option = (struct option){};
}

static int set_mode(struct options *options, const struct mode *mode, struct error *error)
{
	if (options->mode == &help_mode)
		return 0;
	if (options->mode && options->mode != mode && mode != &help_mode)
		return error_set(error, -EINVAL, "--%s and --%s: choose one" SEE_HELP,
				 options->mode->name, mode->name);
	options->mode = mode;
	return 0;
}

static int refuse(const char *word, struct error *error)
{
	if (optopt >= FIRST_MODE)
		return error_set(error, -EINVAL, "%s: takes no value" SEE_HELP, word);
	if (optopt)
		return error_set(error, -EINVAL, "-%c: no such option" SEE_HELP, optopt);
	return error_set(error, -EINVAL, "%s: no such option" SEE_HELP, word);
}

/**
 * options_parse() - read the command line
 * @options: receives it
 * @argc: as for main()
 * @argv: as for main()
 * @error: describes a failure
 *
 * Return: 0 or -EINVAL.
 */
int options_parse(struct options *options, int argc, char **argv, struct error *error)
{
	struct option known[ARRAY_SIZE(modes) + ARRAY_SIZE(settings) + 1];
	int found, err = 0;

	*options = (struct options){};
	list_options(known);
	opterr = 0;
	while (!err && (found = getopt_long(argc, argv, "h", known, NULL)) != -1) {
		if (found >= FIRST_SETTING)
			settings[found - FIRST_SETTING].apply(options);
		else if (found >= FIRST_MODE)
			err = set_mode(options, modes[found - FIRST_MODE], error);
		else if (found == 'h')
			err = set_mode(options, &help_mode, error);
		else
			err = refuse(argv[optind - 1], error);
	}
	if (err)
		return err;
	if (!options->mode)
		return error_set(error, -EINVAL, "say what to do, such as --replay" SEE_HELP);
	if (optind < argc && options->mode->takes_file)
		options->file = argv[optind++];
	if (optind < argc && options->mode != &help_mode)
		return error_set(error, -EINVAL, "%s: unexpected argument" SEE_HELP, argv[optind]);
	return 0;
}

static void describe(struct output *out, const char *name, const char *summary)
{
	output_string(out, "  --");
	output_string(out, name);
	output_spaces(out, 12 - (int)strlen(name));
	output_string(out, summary);
	output_char(out, '\n');
}

/**
 * options_describe() - list the modes and the other options, for --help
 * @out: the output
 */
void options_describe(struct output *out)
{
	output_string(out, "Modes:\n");
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++)
		describe(out, modes[i]->name, modes[i]->summary);
	output_string(out, "\nOptions:\n");
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		describe(out, settings[i].name, settings[i].summary);
}
