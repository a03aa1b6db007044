// SPDX-License-Identifier: GPL-2.0-only
#include <ktracer/record.h>
#include <ktracer/version.h>

#include "base/console.h"
#include "base/json.h"
#include "read/mode.h"

static int version_run(const struct options *options, struct error *error)
{
	struct terminal terminal;
	struct output *out = &terminal.out;

	terminal_open(&terminal, false);
	if (options->json) {
		output_string(out, "{\"version\":\"" KTRACER_VERSION "\"");
		json_unsigned(out, "abi", KTRACER_ABI);
		output_string(out, "}\n");
	} else {
		output_string(out, "ktrace-read " KTRACER_VERSION " (ABI ");
		output_unsigned(out, KTRACER_ABI);
		output_string(out, ")\n");
	}
	return console_finish(&terminal, 0, error);
}

const struct mode version_mode = {
	.name = "version",
	.summary = "print the version, and the module ABI that it reads",
	.run = version_run,
};
