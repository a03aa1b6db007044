// SPDX-License-Identifier: GPL-2.0-only
/* One pass over a timeline: the rules about its streams, and when the others can be trusted. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "check/rules.h"

/**
 * struct stream_count - what a stream has held so far
 * @events: its events, and those that its losses stand for
 * @time: that of the latest
 */
struct stream_count {
	uint64_t events;
	uint64_t time;
};

/**
 * struct checker - a check under way
 * @check: its outcome
 * @timeline: what is checked
 * @source: where that comes from
 * @streams: one for each of the source's
 * @switches: the rules about switches
 * @pairs: those about entries and exits
 * @last_gap: the place in the timeline up to which events of any task may be missing
 * @lacks_sched: whether a change of event list has left out that group
 */
struct checker {
	struct check *check;
	struct timeline *timeline;
	const struct source *source;
	struct stream_count *streams;
	struct switch_rules switches;
	struct pair_rules pairs;
	uint64_t last_gap;
	bool lacks_sched;
};

static void check_stream(struct checker *checker, const struct event *event)
{
	struct stream_count *stream = &checker->streams[event->stream];
	struct findings *findings = &checker->check->findings;

	if (event->time < stream->time)
		findings_report(findings, FINDING_TIME, event,
				"time goes back by %" PRIu64 " ns at %s",
				stream->time - event->time, event->type->name);
	stream->time = event->time;
	/* CPUs start to record one after another. */
	if (!stream->events)
		checker->last_gap = event->sequence - 1;
	if (event->type->kind != EVENT_LOST) {
		stream->events++;
		return;
	}
	stream->events += event->lost.count;
	findings_report(findings, FINDING_LOSS, event, "%s%" PRIu64 " event%s lost (%s)",
			event->lost.is_uncounted ? "at least " : "", event->lost.count,
			event->lost.count == 1 ? "" : "s", event_cause_name(event->lost.cause));
}

static bool lists_group(const struct event *event, const char *group)
{
	struct bytes list = event_bytes(event, ROLE_TEXT);
	char items[1100], item[16];

	snprintf(items, sizeof(items), ",%.*s,", (int)list.size, list.data);
	snprintf(item, sizeof(item), ",%s,", group);
	return strstr(items, item);
}

/* Hooks go one by one after a change of list, and come so before the next. Only these are whole. */
static void follow_change(struct checker *checker, const struct event *event)
{
	checker->lacks_sched = !lists_group(event, "sched");
	checker->pairs.lacks_syscalls = !lists_group(event, "syscalls");
	checker->pairs.lacks_irq = !lists_group(event, "irq");
	checker->last_gap = event->sequence;
	for (size_t i = 0; i < checker->source->stream_count; i++)
		switch_rules_forget(&checker->switches, i);
}

static int check_event(struct checker *checker, const struct event *event)
{
	enum event_kind kind = event->type->kind;

	check_stream(checker, event);
	if (kind == EVENT_RECONFIGURE)
		follow_change(checker, event);
	if (event_ends_gap(event) || timeline_has_gap(checker->timeline))
		switch_rules_forget_stopped(&checker->switches);
	if (kind == EVENT_LOST) {
		checker->last_gap = event->sequence;
		switch_rules_forget(&checker->switches, event->stream);
		return 0;
	}
	if (timeline_has_gap(checker->timeline))
		checker->last_gap = event->sequence;
	if (!checker->lacks_sched)
		switch_rules_apply(&checker->switches, checker->check, event);
	return pair_rules_apply(&checker->pairs, checker->check, event, checker->last_gap);
}

static void check_counts(const struct checker *checker)
{
	for (size_t i = 0; i < checker->source->stream_count; i++) {
		const struct stream *stream = &checker->source->streams[i];
		const struct stream_count *count = &checker->streams[i];
		struct event place = { .cpu = stream->cpu, .time = count->time };

		if (stream->written && stream->written != count->events)
			findings_report(&checker->check->findings, FINDING_COUNT, &place,
					"%" PRIu64 " events were written, but %" PRIu64
					" are recorded or counted as lost",
					stream->written, count->events);
	}
}

static int check_events(struct checker *checker, struct error *error)
{
	const struct event *event;
	int got;

	while ((got = timeline_next(checker->timeline, &event, error)) > 0)
		if (check_event(checker, event))
			return error_no_memory(error);
	if (!got)
		check_counts(checker);
	return got;
}

/**
 * check_timeline() - read a timeline to its end, and find what is wrong with it
 * @check: zeroed; receives the outcome
 * @timeline: the timeline, not read yet
 * @source: its recording
 * @error: describes a failure to read it
 *
 * Return: 0, whatever was found, or a negative errno.
 */
int check_timeline(struct check *check, struct timeline *timeline, const struct source *source,
		   struct error *error)
{
	struct checker checker = {
		.check = check,
		.timeline = timeline,
		.source = source,
		.streams = calloc(source->stream_count + 1, sizeof(*checker.streams)),
	};
	int err;

	if (!checker.streams || switch_rules_init(&checker.switches, source->stream_count) ||
	    pair_rules_init(&checker.pairs, timeline_types(timeline)->count))
		err = error_no_memory(error);
	else
		err = check_events(&checker, error);
	pair_rules_finish(&checker.pairs);
	switch_rules_finish(&checker.switches, check);
	free(checker.streams);
	return err;
}
