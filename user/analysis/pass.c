// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "analysis/pass.h"
#include "timeline/checkpoint.h"

#define PROGRESS_EVENTS 65536

uint64_t *pass_progress;

/* As pass_open_from(), on an unread @source of that @path. It is the pass's to close. */
int pass_take(struct pass *pass, struct source *source, const char *path,
	      const struct filter *filter, uint64_t from, struct error *error)
{
	int err;

	*pass = (struct pass){ .source = source };
	if (from)
		source_seek(pass->source, from, UINT64_MAX, CHECKPOINT_MODEL);
	err = filter_settle(&pass->settled, filter, pass->source, path, error) ?:
		      timeline_open(&pass->timeline, pass->source, error);
	if (err) {
		source_close(pass->source);
		return err;
	}
	pass->offline = calloc(pass->source->stream_count + 1, sizeof(*pass->offline));
	err = pass->offline ? filter_run_init(&pass->filter, &pass->settled, pass->source,
					      timeline_types(pass->timeline), error) :
			      error_no_memory(error);
	if (err)
		pass_close(pass);
	return err;
}

/*
 * The @filter must outlive the pass, which needs no closing after a failure. It may skip what comes
 * before the time @from: then events before that of the source's checkpoint are to be ignored.
 */
int pass_open_from(struct pass *pass, const char *path, const struct filter *filter, uint64_t from,
		   struct error *error)
{
	struct source *source;
	const int err = source_open(&source, path, error);

	*pass = (struct pass){};
	return err ?: pass_take(pass, source, path, filter, from, error);
}

static void see_rare(struct pass *pass, const struct event *event)
{
	const struct cpu_life *started = event_hotplug(event, EVENT_CPU_STARTING);

	if (event->type->kind == EVENT_STACK && !pass->source->tracer->gives_waits &&
	    event->stack.sequence)
		pass->switch_stacks += event->stack.type->kind == EVENT_SWITCH;
	if (started)
		pass->offline[started->stream] += window_overlap(pass, started->down_since,
								 event->time);
}

/*
 * Moves to the next event, whether or not it passes the filters. While a CPU's history is
 * overwritten, or once it has ended, nothing passes but losses, so that statistics use only the
 * time in which all CPUs are covered. Returns 1, 0 after the last event, or a negative errno.
 */
int pass_next(struct pass *pass, const struct event **event, struct error *error)
{
	int got = timeline_next(pass->timeline, event, error), passes;
	const struct event *now = *event;

	if (got <= 0)
		return got;
	passes = filter_run_test(&pass->filter, now);
	if (passes < 0)
		return error_no_memory(error);
	if (unlikely(!(now->sequence % PROGRESS_EVENTS)) && pass_progress)
		*pass_progress = now->sequence;
	pass->is_chosen = passes;
	pass->passes = now->type->kind == EVENT_LOST ||
		       (passes && timeline_covers(pass_totals(pass), now->time));
	pass->counts[now->type->kind]++;
	if (!now->is_clear)
		pass->last_gap = now->sequence;
	if (unlikely(now->type->kind == EVENT_STACK || now->type->kind == EVENT_CPU_STARTING))
		see_rare(pass, now);
	return 1;
}

/* Whether the recording has a trace event's format, which it has only if that was asked for. */
bool pass_has_type(const struct pass *pass, const char *system, const char *name)
{
	const struct type_table *types = timeline_types(pass->timeline);

	for (const struct event_type *type = types->types; type < types->types + types->count;
	     type++)
		if (type->kind != EVENT_OTHER && !strcmp(type->system, system) &&
		    !strcmp(type->name, name))
			return true;
	return false;
}

/* Says that the recording has no @what, which -e @list would have taken. Returns -ENODATA. */
int pass_lacks(const struct pass *pass, const char *what, const char *list, struct error *error)
{
	const struct source *source = pass->source;
	const struct tracer_options options = tracer_options(source->tracer, list);

	if (*options.text)
		return error_set(error, -ENODATA, "%s has no %s; record it with %s%s", source->name,
				 what, source->tracer->recorder, options.text);
	return error_set(error, -ENODATA,
			 "%s has no %s, which %s cannot record; use ktrace-read --record -e %s",
			 source->name, what, source->tracer->name, list);
}

void pass_close(struct pass *pass)
{
	free(pass->offline);
	filter_run_release(&pass->filter);
	timeline_close(pass->timeline);
	source_close(pass->source);
}

/* Returns how many ns between two times lie in the window. */
uint64_t window_overlap(const struct pass *pass, uint64_t from, uint64_t to)
{
	const struct filter_numbers *times = &pass->filter.filter->times;
	uint64_t sum = 0;

	from = MAX(from, pass_totals(pass)->covered_from);
	to = MIN(to, pass_totals(pass)->covered_to);
	if (!times->count)
		return hotplug_time_awake(pass_hotplug(pass), from, to);
	/* The ranges are in no order, and may overlap. */
	while (from < to) {
		struct filter_range next = { to, to };

		for (size_t i = 0; i < times->count; i++)
			if (times->ranges[i].last > from && times->ranges[i].first < next.first)
				next = times->ranges[i];
		sum += hotplug_time_awake(pass_hotplug(pass), MAX(next.first, from),
					  MIN(next.last, to));
		from = next.last;
	}
	return sum;
}

/* Returns the ns of the window, so far, in which a stream's CPU was offline. */
uint64_t window_offline(const struct pass *pass, size_t stream)
{
	const struct cpu_life *cpu = &pass_hotplug(pass)->cpus[stream];
	const uint64_t until = cpu->phase == CPU_DOWN ? pass_totals(pass)->last : 0;

	return pass->offline[stream] + window_overlap(pass, cpu->down_since, until);
}
