// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/console.h"
#include "base/json.h"
#include "base/shell.h"
#include "cost/estimate.h"
#include "read/written.h"
#include "timeline/timeline.h"

struct written_summary written_summarize(const struct ktr_totals *totals)
{
	static const char *const units[] = { "KiB", "MiB", "GiB", "TiB" };
	double size = totals->bytes / 1024.0;
	struct written_summary summary;
	size_t unit = 0;

	for (; size >= 1024 && unit + 1 < ARRAY_SIZE(units); unit++)
		size /= 1024;
	snprintf(summary.text, sizeof(summary.text),
		 "%" PRIu64 " events, %.1f %s, %" PRIu64 " lost", totals->events, size, units[unit],
		 totals->lost);
	return summary;
}

static int write_json(const char *path, const struct recording_totals *totals, struct error *error)
{
	struct terminal terminal;
	struct output *out = &terminal.out;

	terminal_open(&terminal, false);
	json_object(out, NULL);
	json_string(out, "file", path);
	json_unsigned(out, "recorded", totals->file.events);
	json_unsigned(out, "lost", totals->file.lost);
	json_unsigned(out, "bytes", totals->file.bytes);
	cost_write_json(out, &totals->cost);
	json_end(out);
	return console_finish(&terminal, 0, error);
}

/* Opens a file as its readers will. What went to a pipe or a device cannot be read back. */
int written_verify(const char *path, struct error *error)
{
	struct timeline *timeline;
	struct source *source;
	struct error cause;
	struct stat status;
	int err;

	if (!strcmp(path, "-") || stat(path, &status) || !S_ISREG(status.st_mode))
		return 0;
	err = source_open(&source, path, &cause);
	if (!err) {
		err = timeline_open(&timeline, source, &cause);
		if (!err)
			timeline_close(timeline);
		source_close(source);
	}
	if (err)
		return error_set(error, err, "%s was written, but cannot be opened: %s", path,
				 cause.text);
	return 0;
}

/* Finishes the file, which frees @writer, and prints its totals and the command to replay it. */
int written_announce(struct ktr_writer *writer, const char *path, const struct options *options,
		     bool was_cut_short, struct error *error)
{
	char program[PATH_MAX], file[PATH_MAX];
	struct recording_totals totals;
	struct error unfinished;

	/* The raw file is whole, so this is no failure of the recording. */
	if (finish_recording(writer, &totals, &unfinished))
		console_note("%s", unfinished.text);
	/* Only a capture that streams is meant to lose nothing. */
	if (totals.file.lost && options->mode == &record_mode && !options->settings.overwrite &&
	    !was_cut_short)
		console_note("events were lost; try larger rings (-b) or fewer events (-e)");
	console_note("%s: %s", path, written_summarize(&totals.file).text);
	if (totals.cost.is_known)
		console_note("estimated cost: %s", cost_summarize(&totals.cost).text);
	cost_warn(&totals.cost, console_note);
	if (!strcmp(path, "-"))
		return 0;
	console_note("see it with: %s --replay %s%s",
		     shell_quote(program_invocation_name, program, sizeof(program)),
		     *path == '-' ? "./" : "", shell_quote(path, file, sizeof(file)));
	return options->json ? write_json(path, &totals, error) : 0;
}

/* Announces and verifies a file. After the failure @err, it is kept only if it has any events. */
int written_finish(struct ktr_writer *writer, const char *path, const struct options *options,
		   int err, struct error *error)
{
	struct error later;

	if (!err)
		return written_announce(writer, path, options, false, error) ?:
			       written_verify(path, error);
	if (ktr_writer_totals(writer)->events)
		written_announce(writer, path, options, true, &later);
	else
		ktr_writer_abandon(writer);
	return err;
}
