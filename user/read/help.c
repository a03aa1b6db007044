// SPDX-License-Identifier: GPL-2.0-only
#include "read/console.h"
#include "read/options.h"

static int help_run(const struct options *options, struct error *error)
{
	struct terminal terminal;
	struct output *out = &terminal.out;

	terminal_open(&terminal, false);
	output_string(out, "Usage: ktrace-read MODE [OPTION...]\n\n");
	output_string(out, "Shows what the ktracer module has recorded. Run it as root.\n\n");
	options_describe(out);
	output_string(out, "Example:\n");
	output_string(out, "  sudo insmod ktracer.ko\n");
	output_string(out, "  sudo ktrace-read --replay\n");
	return console_finish(&terminal, 0, error);
}

const struct mode help_mode = {
	.name = "help",
	.summary = "print this text",
	.run = help_run,
};
