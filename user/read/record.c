// SPDX-License-Identifier: GPL-2.0-only
/* --record: to a file as events come, or from memory when a trigger fires or SIGUSR1 comes. */
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/console.h"
#include "base/monotonic.h"
#include "base/shell.h"
#include "base/units.h"
#include "capture/capture.h"
#include "capture/events/pmu.h"
#include "capture/interrupt.h"
#include "capture/recorder.h"
#include "capture/task_list.h"
#include "read/mode.h"
#include "read/written.h"

#define PERIOD (200 * NSEC_PER_MSEC)
#define DEFAULT_COLUMNS 80
#define WIDTH 48

#define SUFFIX ".ktr"
/* How long the recording goes on after the trigger. */
#define AFTERMATH (100 * NSEC_PER_MSEC)
/* A reader that could not be woken looks this often. */
#define TRIGGER_ROUND NSEC_PER_SEC

#define EVENTS_WITHOUT_PERF "sched,syscalls,irq,offcpu"
#define DEFAULT_EVENTS EVENTS_WITHOUT_PERF ",sample"

/* The longest that an event waits in a quiet ring, and so the most that kill -9 takes away. */
#define ROUND (250 * NSEC_PER_MSEC)

/**
 * struct progress - the line
 * @column: where it starts, from 1; 0 if there is no terminal to draw it on
 * @width: the columns that it may take
 * @drawn: when it was last drawn, or 0
 */
struct progress {
	int column;
	int width;
	uint64_t drawn;
};

/**
 * progress_init() - find a place for the line, if stderr is a terminal
 * @progress: the line
 * @is_shared: whether another program writes there too; the line then keeps to the right margin
 */
static void progress_init(struct progress *progress, bool is_shared)
{
	const char *terminal = getenv("TERM");
	struct winsize size;
	int columns;

	*progress = (struct progress){};
	if (!terminal || !strcmp(terminal, "dumb") || ioctl(STDERR_FILENO, TIOCGWINSZ, &size))
		return;
	columns = size.ws_col ?: DEFAULT_COLUMNS;
	progress->width = columns > WIDTH ? WIDTH : columns - 1;
	progress->column = is_shared ? columns - progress->width : 1;
}

static bool progress_is_due(struct progress *progress, uint64_t now)
{
	if (!progress->column || now - progress->drawn < PERIOD)
		return false;
	progress->drawn = now;
	return true;
}

/* A terminal that Ctrl-S has stopped must not hold up the recording. */
static bool can_draw(void)
{
	struct pollfd terminal = { STDERR_FILENO, POLLOUT, 0 };

	return tcgetpgrp(STDERR_FILENO) == getpgrp() && poll(&terminal, 1, 0) == 1;
}

/* The cursor is put back, so that whoever shares the terminal goes on where they were. */
static void put(const struct progress *progress, const char *text)
{
	if (can_draw())
		dprintf(STDERR_FILENO, "\0337\033[%dG%.*s\033[K\0338", progress->column,
			progress->width, text);
}

static __printf(2, 3) void progress_draw(const struct progress *progress, const char *format, ...)
{
	char text[WIDTH + 1];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	put(progress, text);
}

static void progress_erase(const struct progress *progress)
{
	if (progress->drawn)
		put(progress, "");
}

/**
 * struct catcher - zero at first, but for the first three
 * @capture: the capture
 * @start: the tasks as they were when it began
 * @options: the user's
 * @triggers: how many files the trigger has caused
 * @snapshots: how many SIGUSR1 has
 */
struct catcher {
	struct capture *capture;
	struct task_list *start;
	const struct options *options;
	uint64_t triggers;
	uint64_t snapshots;
};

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
static void catcher_save_snapshot(struct catcher *catcher)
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
 * trigger_loop_run() - run a capture with a trigger, until that has fired often enough or it is over
 * @catcher: the catcher
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
static int trigger_loop_run(struct catcher *catcher, struct error *error)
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
		err = wait_round(catcher, TRIGGER_ROUND, error);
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

static void show_progress(const struct progress *progress, const struct recorder *recorder)
{
	const struct instance *instance = recorder->instance;
	struct ktr_totals totals = *ktr_writer_totals(recorder->writer);
	uint64_t written = 0;

	for (uint32_t cpu = 0; cpu < instance->cpus; cpu++) {
		written += instance->cursors[cpu].events;
		totals.lost += instance->cursors[cpu].pending;
	}
	if (instance->overwrites)
		progress_draw(progress, "%" PRIu64 " events, the newest kept in memory", written);
	else
		progress_draw(progress, "%s", written_summarize(&totals).text);
}

static int record_until_over(struct catcher *catcher, struct recorder *recorder,
			     struct error *error)
{
	struct capture *capture = catcher->capture;
	struct instance *instance = &capture->instance;
	struct progress progress;
	int err;

	progress_init(&progress, capture->command.name);
	while (!(err = capture_wait(capture, ROUND, error)) && !capture->is_over) {
		err = instance->overwrites ? instance_sync(instance, error) :
					     recorder_drain(recorder, error);
		if (err)
			break;
		if (interrupt_take_snapshot_request()) {
			progress_erase(&progress);
			catcher_save_snapshot(catcher);
		}
		if (progress_is_due(&progress, instance->time))
			show_progress(&progress, recorder);
	}
	progress_erase(&progress);
	return err;
}

/* Whatever ended the recording, the file keeps what it has. @err is the failure that did, or 0. */
static int finish(const struct catcher *catcher, struct ktr_writer *writer, const char *path,
		  int err, struct error *error)
{
	const struct options *options = catcher->options;
	struct recording_totals totals;
	struct error later;
	int step;

	if (err && !ktr_writer_totals(writer)->events) {
		ktr_writer_abandon(writer);
		return err;
	}
	if (err)
		console_note("the recording was cut short; keeping what was written");
	/* The raw file is whole, so this is no failure of the capture. */
	if (finish_recording(writer, &catcher->capture->watch.mappings, &totals, &later))
		console_note("%s", later.text);
	if (!err && totals.file.lost && !options->capture.settings.overwrite)
		console_note("events were lost; try larger rings (-b) or fewer events (-e)");
	step = written_announce(path, &totals, options->json, err ? &later : error);
	return err ?: step ?: written_verify(path, error);
}

static int record(struct catcher *catcher, struct error *error)
{
	struct capture *capture = catcher->capture;
	const char *path = catcher->options->output ?: WRITTEN_DEFAULT_PATH;
	struct recorder recorder = { .instance = &capture->instance };
	int priority = getpriority(PRIO_PROCESS, 0), err;
	struct error unsaved;

	/* Opening a FIFO waits for its reader. */
	interrupt_allow_abort(true);
	err = ktr_writer_create(&recorder.writer, path, error);
	interrupt_allow_abort(false);
	if (err)
		return err;
	/* A fair share of a CPU is not enough to keep up with hundreds of busy tasks. */
	setpriority(PRIO_PROCESS, 0, PRIO_MIN);
	err = recorder_begin(&recorder, error) ?: capture_begin(capture, error);
	if (!err)
		err = recorder_end(&recorder, record_until_over(catcher, &recorder, error), error);
	if (!err &&
	    recorder_save_surroundings(&recorder, catcher->start, &capture->energy, &unsaved))
		console_note("%s", unsaved.text);
	setpriority(PRIO_PROCESS, 0, priority);
	capture_dismiss(capture);
	return finish(catcher, recorder.writer, path, err, error);
}

static const char *default_events(const struct settings *settings)
{
	if (settings->list_count || pmu_has_perf())
		return DEFAULT_EVENTS;
	console_note("no samples will be taken: the kernel needs CONFIG_PERF_EVENTS");
	return EVENTS_WITHOUT_PERF;
}

static int record_run(const struct options *options, struct error *error)
{
	const struct settings *settings = &options->capture.settings;
	struct capture capture;
	struct task_list start;
	struct catcher catcher = { .capture = &capture, .start = &start, .options = options };
	int err, status;

	task_list_take(&start);
	/* First, so that settings which the module refuses displace no earlier recording. */
	err = capture_open(&capture, settings, default_events(settings), options->command,
			   console_note, error);
	if (err) {
		task_list_release(&start);
		return err;
	}
	err = settings->trigger ? trigger_loop_run(&catcher, error) : record(&catcher, error);
	task_list_release(&start);
	status = capture_close(&capture);
	/* A closed pipe ends a replay quietly, but here it has cost a recording. */
	return err == -EPIPE ? -EIO : err ?: status;
}

const struct mode record_mode = {
	.name = "record",
	.summary = "write events to a file, until a command ends or Ctrl-C",
	.takes = TAKES_OUTPUT | TAKES_SETTINGS | TAKES_CAPTURE | TAKES_COMMAND,
	.run = record_run,
};
