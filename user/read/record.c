// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "base/console.h"
#include "base/units.h"
#include "capture/capture.h"
#include "capture/events/pmu.h"
#include "capture/interrupt.h"
#include "capture/recorder.h"
#include "capture/roll_call.h"
#include "read/catch.h"
#include "read/mode.h"
#include "read/progress.h"
#include "read/written.h"

#define EVENTS_WITHOUT_PERF "sched,syscalls,irq,offcpu"
#define DEFAULT_EVENTS EVENTS_WITHOUT_PERF ",sample"

/* The longest that an event waits in a quiet ring, and so the most that kill -9 takes away. */
#define ROUND (250 * NSEC_PER_MSEC)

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
	struct roll_call start;
	struct catcher catcher = { .capture = &capture, .start = &start, .options = options };
	int err, status;

	roll_call_take(&start);
	/* First, so that settings which the module refuses displace no earlier recording. */
	err = capture_open(&capture, settings, default_events(settings), options->command,
			   console_note, error);
	if (err) {
		roll_call_release(&start);
		return err;
	}
	err = settings->trigger ? catcher_run(&catcher, error) : record(&catcher, error);
	roll_call_release(&start);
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
