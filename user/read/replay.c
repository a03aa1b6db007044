// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/units.h"
#include "read/console.h"
#include "read/replay.h"
#include "read/view.h"
#include "timeline/timeline.h"

static void introduce(const struct source *source, const struct timeline_totals *totals)
{
	uint64_t seconds = totals->covered_from / NSEC_PER_SEC;
	uint64_t microseconds = totals->covered_from % NSEC_PER_SEC / NSEC_PER_USEC;

	console_note("replaying %s: Linux %s, %zu CPU%s, events=%s", source->name,
		     status_get(&source->status, "kernel") ?: "unknown", source->stream_count,
		     source->stream_count == 1 ? "" : "s",
		     status_get(&source->status, "events") ?: "unknown");
	if (totals->overwritten)
		console_note("all CPUs are covered from %" PRIu64 ".%06" PRIu64
			     "; before that, events were overwritten",
			     seconds, microseconds);
}

static void conclude(const struct source *source, const struct timeline_totals *totals)
{
	if (totals->lost)
		console_note("%" PRIu64 " events shown, %" PRIu64 " lost", totals->events,
			     totals->lost);
	else if (!totals->events)
		console_note("%s holds no events", source->name);
	if (source->symbols_error)
		console_note("no kernel symbols: %s; check sysctl kernel.kptr_restrict",
			     strerror(-source->symbols_error));
}

static int show_events(struct timeline *timeline, const struct view_ops *ops, struct view *view,
		       const struct replay_live *live, struct error *error)
{
	const struct event *event;
	int got = 0;

	if (ops->begin)
		ops->begin(view);
	while (!view->out->error && (got = timeline_next(timeline, &event, error))) {
		if (got > 0)
			ops->show(view, event);
		else if (got == -EAGAIN && live)
			got = output_flush(view->out) || !live->wait ? 0 : live->wait(live->data, error);
		if (got < 0)
			break;
	}
	if (ops->end)
		ops->end(view);
	return got < 0 ? got : 0;
}

int replay_timeline(struct source *source, const struct options *options,
		    const struct replay_live *live, struct error *error)
{
	struct timeline *timeline;
	struct terminal terminal;
	struct view view = { .out = &terminal.out, .source = source };
	int err;

	err = timeline_open(&timeline, source, error);
	if (err)
		return err;
	if (!live)
		introduce(source, timeline_totals(timeline));
	terminal_open(&terminal, !options->no_pager && !live);
	err = show_events(timeline, options->json ? &json_view : &text_view, &view, live, error);
	err = console_finish(&terminal, err, error);
	if (!err)
		conclude(source, timeline_totals(timeline));
	timeline_close(timeline);
	return err;
}

static int replay_run(const struct options *options, struct error *error)
{
	struct source *source;
	int err = source_open(&source, options->file, error);

	if (err)
		return err;
	err = replay_timeline(source, options, NULL, error);
	source_close(source);
	return err;
}

const struct mode replay_mode = {
	.name = "replay",
	.summary = "print the flight recorder's events, in order of time",
	.takes = TAKES_FILE,
	.run = replay_run,
};
