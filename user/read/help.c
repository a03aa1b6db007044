// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"
#include "read/options.h"

static const char usage[] = "Usage: ktrace-read MODE [OPTION...] [FILE | -- COMMAND...]\n\n"
			    "Gets events out of the ktracer module, and shows them.\n"
			    "All but reading a FILE needs root.\n\n";

static const char examples[] = "Examples:\n"
			       "  sudo insmod ktracer.ko\n"
			       "  sudo ktrace-read --replay\n"
			       "  sudo ktrace-read --follow --failed -- ls /absent\n"
			       "  sudo ktrace-read --record -- make\n"
			       "  ktrace-read --replay --comm 'cc*' --min 1ms trace.ktr\n"
			       "  ktrace-read --replay --lanes --time 10.38..10.59 trace.ktr\n";

static int help_run(const struct options *options, struct error *error)
{
	struct terminal terminal;
	struct output *out = &terminal.out;

	terminal_open(&terminal, false);
	output_string(out, usage);
	options_describe(out);
	output_string(out, examples);
	return console_finish(&terminal, 0, error);
}

const struct mode help_mode = {
	.name = "help",
	.summary = "print this text",
	.run = help_run,
};
