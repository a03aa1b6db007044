// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/console.h"
#include "base/json.h"
#include "base/number.h"
#include "capture/control.h"
#include "read/mode.h"
#include "source/debugfs/folder.h"
#include "source/status.h"

#define STATUS_LIMIT (16 * 1024 * 1024)

static int show(const struct status *status, bool json, struct error *error)
{
	const char *events = status_get(status, "events");
	struct terminal terminal;
	struct output *out = &terminal.out;
	uint64_t buffer_kb;

	if (!events || number_parse(status_get(status, "buffer_kb"), 10, &buffer_kb))
		return error_set(error, -EBADMSG, "%s/status: states no settings", folder_path());
	terminal_open(&terminal, false);
	if (json) {
		json_object(out, NULL);
		json_string(out, "events", events);
		json_unsigned(out, "buffer_kb", buffer_kb);
		json_end(out);
	} else {
		output_string(out, "events=");
		escape_string(out, events);
		output_format(out, " buffer_kb=%" PRIu64 "\n", buffer_kb);
	}
	return console_finish(&terminal, 0, error);
}

static int set_run(const struct options *options, struct error *error)
{
	const struct settings *settings = &options->settings;
	struct status status = {};
	size_t size;
	char *text;
	int err = 0;

	if (settings->list_count || settings->buffer_kb)
		err = control_set(settings, console_note, error);
	err = err ?: folder_load("status", STATUS_LIMIT, &text, &size, error);
	if (err)
		return err;
	err = status_parse(&status, text) ? error_no_memory(error) :
					    show(&status, options->json, error);
	status_release(&status);
	return err;
}

const struct mode set_mode = {
	.name = "set",
	.summary = "change what the flight recorder takes, and print its settings",
	.takes = TAKES_SETTINGS,
	.run = set_run,
};
