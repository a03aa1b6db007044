// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/console.h"
#include "base/file.h"
#include "base/json.h"
#include "base/number.h"
#include "capture/control.h"
#include "read/mode.h"
#include "source/debugfs/folder.h"
#include "source/status.h"

#define STATUS_LIMIT (16 * 1024 * 1024)

static int load_status(struct status *status, struct error *error)
{
	int folder = folder_open(error), err;
	size_t size;
	char *text;

	if (folder < 0)
		return folder;
	err = file_load(folder, "status", STATUS_LIMIT, &text, &size);
	close(folder);
	if (err)
		return folder_explain(err, "status", error);
	return status_parse(status, text) ? error_no_memory(error) : 0;
}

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
		output_string(out, "{\"events\":");
		json_string(out, NULL, events);
		json_unsigned(out, "buffer_kb", buffer_kb);
		output_char(out, '}');
	} else {
		output_string(out, "events=");
		escape_string(out, events);
		output_string(out, " buffer_kb=");
		output_unsigned(out, buffer_kb);
	}
	output_char(out, '\n');
	return console_finish(&terminal, 0, error);
}

static int set_run(const struct options *options, struct error *error)
{
	const struct settings *settings = &options->capture.settings;
	struct status status = {};
	int err = 0;

	if (settings->list_count || settings->buffer_kb)
		err = control_set(settings, console_note, error);
	err = err ?: load_status(&status, error);
	err = err ?: show(&status, options->json, error);
	status_release(&status);
	return err;
}

const struct mode set_mode = {
	.name = "set",
	.summary = "change what the flight recorder takes, and print its settings",
	.takes = TAKES_SETTINGS,
	.run = set_run,
};
