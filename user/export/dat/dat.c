// SPDX-License-Identifier: GPL-2.0-only
/* ktrace-report export --format trace-dat: a recording as trace-cmd and KernelShark read it. */
#include <stdlib.h>
#include <sys/param.h>

#include "export/dat/dat.h"
#include "timeline/stack.h"

static uint32_t count_cpus(const struct source *source)
{
	uint32_t count = 0;

	for (size_t i = 0; i < source->stream_count; i++)
		count = MAX(count, source->streams[i].cpu + 1);
	return count;
}

/* Statistics leave out the time that not all CPUs cover, but a timeline has it. */
static bool is_wanted(struct pass *pass, const struct event *event)
{
	return pass->passes || (!timeline_covers(pass_totals(pass), event->time) &&
				filter_run_test(&pass->filter, event) > 0);
}

static bool has_user_stack(struct source *source, const struct event *event)
{
	struct stack stack;

	if (event->type->kind != EVENT_STACK || !type_has(event->type, ROLE_USER_FRAMES))
		return false;
	stack = stack_of(source, event);
	return stack.count > stack.kernel_count || stack.is_user_cut;
}

static int add_entry(struct dat_export *dat, const struct dat_target *type,
		     const struct event *event, struct error *error)
{
	struct bytes bytes;

	dat_entry_make(&dat->entry, type, event);
	dat->export->omitted += dat->entry.is_cut;
	bytes = (struct bytes){ dat->entry.data, dat->entry.size };
	if (!bytes.size)
		return 0;
	dat_names_note_addresses(&dat->names, bytes);
	return dat_pages_add(&dat->pages, event->cpu, event->time, bytes, error);
}

/* Where instances were merged, a gap in one goes on beside the events of the others. */
static int follow_gap(struct dat_export *dat, const struct event *event, struct error *error)
{
	if (dat->is_in_gap[event->stream] == event->is_in_gap)
		return 0;
	dat->is_in_gap[event->stream] = event->is_in_gap;
	return add_entry(dat, dat_targets_extra(&dat->types, DAT_EXTRA_GAP), event, error);
}

/* A page's flag tells every reader of a loss. The event after it adds the time and the cause. */
static int add_event(struct dat_export *dat, const struct event *event, struct error *error)
{
	const struct dat_target *type = &dat->types.types[event->type->index];
	const enum event_kind kind = event->type->kind;
	int err;

	if (dat_names_note_task(&dat->names, event->task) ||
	    dat_names_note_task(&dat->names, event->subject))
		return error_no_memory(error);
	err = follow_gap(dat, event, error);
	if (!err && kind == EVENT_LOST)
		err = dat_pages_miss(&dat->pages, event->cpu,
				     event->lost.is_uncounted ? 0 : event->lost.count, error);
	err = err ?: add_entry(dat, type, event, error);
	dat->export->written += kind != EVENT_LOST && dat->entry.size;
	if (!err && has_user_stack(dat->names.source, event))
		err = add_entry(dat, dat_targets_extra(&dat->types, DAT_EXTRA_USER_STACK), event,
				error);
	return err;
}

static int write_file(struct dat_export *dat, struct error *error)
{
	struct pass *pass = dat->export->pass;
	const struct event *event;
	int err;

	while ((err = pass_next(pass, &event, error)) > 0) {
		err = is_wanted(pass, event) ? add_event(dat, event, error) : 0;
		if (err)
			return err;
	}
	err = err ?: dat_pages_finish(&dat->pages, error);
	if (err)
		return err;
	pass->source->covered_to = pass_totals(pass)->covered_to;
	if (dat_write_header(dat))
		return error_no_memory(error);
	return dat_pages_copy(&dat->pages, dat->export->out, error);
}

static int dat_write(struct conversion *export, struct error *error)
{
	struct source *source = export->pass->source;
	struct dat_export *dat = calloc(1, sizeof(*dat) + source->stream_count * sizeof(bool));
	int err;

	if (!dat)
		return error_no_memory(error);
	dat->export = export;
	dat->machine.is_big_endian = tep_is_file_bigendian(source->tep);
	dat->machine.long_size = tep_get_long_size(source->tep) == 4 ? 4 : 8;
	dat->entry.machine = &dat->machine;
	dat->entry.source = source;
	err = dat_pages_init(&dat->pages, &dat->machine, count_cpus(source), error);
	if (!err && dat_names_init(&dat->names, source, &dat->machine))
		err = error_no_memory(error);
	if (!err)
		err = dat_targets_init(&dat->types, source, timeline_types(export->pass->timeline),
				       dat->machine.long_size, error);
	err = err ?: write_file(dat, error);
	dat_targets_release(&dat->types);
	dat_names_release(&dat->names);
	dat_pages_release(&dat->pages);
	free(dat);
	return err;
}

const struct exporter dat_exporter = {
	.name = "trace-dat",
	.items = "events",
	.omissions = "events are too long for a page, and were cut or left out",
	.write = dat_write,
};
