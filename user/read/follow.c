// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "base/console.h"
#include "capture/interrupt.h"
#include "capture/live.h"
#include "read/replay.h"

#define DEFAULT_EVENTS "syscalls"

static int follow(struct capture *capture, const struct options *options, struct error *error)
{
	struct source *source;
	int err = live_open(&source, capture, error);

	if (err)
		return err;
	/* A filter may let nothing through, so a failed write is not enough to notice. */
	capture->output = STDOUT_FILENO;
	err = capture_begin(capture, error);
	interrupt_allow_abort(true);
	if (!err)
		err = replay_timeline(source, options, &(struct replay_live){ live_wait, source },
				      error);
	interrupt_allow_abort(false);
	source_close(source);
	return err;
}

static int follow_run(const struct options *options, struct error *error)
{
	const struct settings *settings = &options->settings;
	struct capture capture;
	int err, status;

	if (settings->overwrite)
		return error_set(error, -EINVAL,
				 "%s: shows nothing until the end; use it with --record",
				 settings->trigger ? "--trigger" : "--overwrite");
	err = capture_open(&capture, settings, DEFAULT_EVENTS, options->command, false,
			   console_note, error);
	if (err)
		return err;
	err = follow(&capture, options, error);
	status = capture_close(&capture);
	return err ?: status;
}

const struct mode follow_mode = {
	.name = "follow",
	.summary = "print events as they happen, in order of time",
	.takes = TAKES_SETTINGS | TAKES_CAPTURE | TAKES_COMMAND | TAKES_FILTER | TAKES_REPLAY,
	.run = follow_run,
};
