// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"
#include "base/json.h"
#include "capture/control.h"
#include "read/mode.h"

static int mark_run(const struct options *options, struct error *error)
{
	struct terminal terminal;
	int err;

	if (!*options->value)
		return error_set(error, -EINVAL, "--mark: the text is empty");
	err = control_mark(options->value, error);
	if (err || !options->json)
		return err;
	terminal_open(&terminal, false);
	json_object(&terminal.out, NULL);
	json_string(&terminal.out, "text", options->value);
	json_end(&terminal.out);
	return console_finish(&terminal, 0, error);
}

const struct mode mark_mode = {
	.name = "mark",
	.value = "TEXT",
	.summary = "put a mark in the flight recorder and in every capture",
	.run = mark_run,
};
