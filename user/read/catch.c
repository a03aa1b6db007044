// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/console.h"
#include "base/monotonic.h"
#include "base/shell.h"
#include "base/units.h"
#include "capture/interrupt.h"
#include "capture/recorder.h"
#include "read/catch.h"
#include "read/written.h"

#define SUFFIX ".ktr"
/* How long the recording goes on after the trigger. */
#define AFTERMATH (100 * NSEC_PER_MSEC)
/* A reader that could not be woken looks this often. */
#define ROUND NSEC_PER_SEC

static const char *path_of(const struct catcher *catcher)
{
	return catcher->options->output ?: WRITTEN_DEFAULT_PATH;
}

static uint64_t wanted_count(const struct catcher *catcher)
{
	return catcher->options->capture.settings.count ?: 1;
}

/* Makes "trace.2.ktr" of "trace.ktr". */
static void number_path(char path[PATH_MAX], const char *plain, const char *word, uint64_t number)
{
	size_t length = strlen(plain), suffix = strlen(SUFFIX);

	if (length > suffix && !strcmp(plain + length - suffix, SUFFIX))
		length -= suffix;
	snprintf(path, PATH_MAX, "%.*s.%s%" PRIu64 "%s", (int)length, plain, word, number,
		 plain + length);
}

/* The rings go on while the file is being finished, which takes far longer than copying them. */
static int write_file(struct catcher *catcher, const char *path, bool rearms, struct error *error)
{
	struct capture *capture = catcher->capture;
	struct recorder recorder = { .instance = &capture->instance };
	struct recording_totals totals;
	struct error later;
	int err = ktr_writer_create(&recorder.writer, path, error);

	if (err)
		return err;
	err = recorder_begin(&recorder, error) ?: recorder_snapshot(&recorder, error);
	if (!err && rearms)
		err = instance_rearm(&capture->instance, error);
	if (err) {
		ktr_writer_abandon(recorder.writer);
		return err;
	}
	watch_drain(&capture->watch);
	if (recorder_save_surroundings(&recorder, catcher->start, &capture->energy, &later))
		console_note("%s", later.text);
	if (finish_recording(recorder.writer, &capture->watch.mappings, &totals, &later))
		console_note("%s", later.text);
	if (written_announce(path, &totals, catcher->options->json, &later))
		console_note("%s", later.text);
	return 0;
}

/* Saves the rings as they are now, in a file beside the capture's own. It goes on regardless. */
void catcher_save_snapshot(struct catcher *catcher)
{
	char path[PATH_MAX];
	struct error error;

	if (!catcher->capture->instance.overwrites) {
		console_note("SIGUSR1: no snapshot is needed; every event goes to %s",
			     path_of(catcher));
		return;
	}
	number_path(path, path_of(catcher), "snapshot-", ++catcher->snapshots);
	if (write_file(catcher, path, false, &error))
		console_note("%s", error.text);
}

static int wait_round(struct catcher *catcher, uint64_t timeout, struct error *error)
{
	int err = capture_wait(catcher->capture, timeout, error);

	if (!err && interrupt_take_snapshot_request())
		catcher_save_snapshot(catcher);
	return err;
}

/* What took a night to catch is not given up for a disk that has filled meanwhile. */
static int write_file_somewhere(struct catcher *catcher, char path[PATH_MAX], bool rearms,
				struct error *error)
{
	int err = write_file(catcher, path, rearms, error);
	char folder[PATH_MAX / 2];

	if (!err)
		return 0;
	snprintf(folder, sizeof(folder), "%s/ktrace-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	if (!mkdtemp(folder))
		return err;
	console_note("%s", error->text);
	/* The file itself is for its owner alone. */
	chmod(folder, 0711);
	snprintf(path, PATH_MAX, "%s/" WRITTEN_DEFAULT_PATH, folder);
	return write_file(catcher, path, rearms, error);
}

static int save_trigger(struct catcher *catcher, struct error *error)
{
	struct capture *capture = catcher->capture;
	uint64_t end = monotonic_now() + AFTERMATH, now;
	char path[PATH_MAX], quoted[PATH_MAX];
	bool is_last;
	int err = 0;

	while (!err && !capture->is_over && (now = monotonic_now()) < end)
		err = wait_round(catcher, end - now, error);
	is_last = ++catcher->triggers == wanted_count(catcher) || capture->is_over;
	if (!err && is_last)
		err = instance_stop(&capture->instance, error);
	if (err)
		return err;
	if (wanted_count(catcher) > 1)
		number_path(path, path_of(catcher), "", catcher->triggers);
	else
		snprintf(path, sizeof(path), "%s", path_of(catcher));
	console_note("triggered (%" PRIu64 " of %" PRIu64 ")", catcher->triggers,
		     wanted_count(catcher));
	capture->is_over = is_last;
	capture->has_fired = false;
	err = write_file_somewhere(catcher, path, !is_last, error) ?: written_verify(path, error);
	if (!err)
		console_note("explain it with: ktrace-report why %s%s", *path == '-' ? "./" : "",
			     shell_quote(path, quoted, sizeof(quoted)));
	return err;
}

/* Nothing is written until it is too late to choose another place. */
static int check_output(const struct catcher *catcher, struct error *error)
{
	const char *path = path_of(catcher);
	char folder[PATH_MAX];
	struct stat status;

	if (snprintf(folder, sizeof(folder), "%s", path) >= PATH_MAX - 64 ||
	    strlen(basename(folder)) > NAME_MAX - 64)
		return error_set(error, -ENAMETOOLONG, "the output: %m");
	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return error_set(error, -EINVAL, "%s: a trigger needs a regular file; %s", path,
				 "choose another with -o");
	if (access(dirname(folder), W_OK | X_OK))
		return error_set(error, -errno, "%s: cannot create: %m; choose another with -o",
				 path);
	return 0;
}

static void note_outcome(const struct catcher *catcher)
{
	struct instance *instance = &catcher->capture->instance;
	uint64_t matches = instance_count(instance, "trigger_matches");
	uint64_t missed = instance_count(instance, "missed");
	uint64_t untracked = instance_count(instance, "tasks_untracked");

	if (missed)
		console_note("the kernel skipped %" PRIu64 " probe hits, which no trigger saw",
			     missed);
	if (untracked)
		console_note("%" PRIu64 " tasks found no room in the task table, %s", untracked,
			     "so their calls and waits were not timed");
	if (!catcher->triggers)
		console_note("the trigger did not fire%s",
			     catcher->snapshots ? "" : ", so nothing was written");
	else if (matches > catcher->triggers)
		console_note("the condition held at least %" PRIu64 " times; %s", matches,
			     "the trigger does not fire while its last file is being taken");
}

/**
 * catcher_run() - run a capture with a trigger, until that has fired often enough or it is over
 * @catcher: the catcher
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int catcher_run(struct catcher *catcher, struct error *error)
{
	const struct trigger *trigger = catcher->options->capture.settings.trigger;
	struct capture *capture = catcher->capture;
	int err = check_output(catcher, error);

	if (err)
		return err;
	console_note("waiting for '%s'; to save the history sooner: kill -USR1 %d",
		     trigger->condition.text, getpid());
	err = capture_begin(capture, error);
	while (!err && !capture->is_over) {
		err = wait_round(catcher, ROUND, error);
		if (!err && capture->has_fired)
			err = save_trigger(catcher, error);
	}
	/* It may have fired since the last look. */
	err = err ?: instance_stop(&capture->instance, error);
	if (!err && instance_count(&capture->instance, "triggered") > catcher->triggers)
		err = save_trigger(catcher, error);
	if (!err)
		note_outcome(catcher);
	return err;
}
