// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <unistd.h>

#include <ktracer/ring.h>

#include "base/file.h"
#include "base/units.h"
#include "capture/recorder.h"
#include "capture/stacks/resolver.h"
#include "source/ktr/finish.h"
#include "timeline/clock.h"

/* A file that is cut short extrapolates its clock over at most this long. */
#define CALIBRATION_PERIOD NSEC_PER_SEC

static int save(struct recorder *recorder, enum ktracer_view_kind view, struct error *error)
{
	static const enum ktr_kind kinds[] = {
		[KTRACER_VIEW_STATUS] = KTR_STATUS,	[KTRACER_VIEW_FORMATS] = KTR_FORMATS,
		[KTRACER_VIEW_SYSCALLS] = KTR_SYSCALLS, [KTRACER_VIEW_TASKS] = KTR_TASKS,
		[KTRACER_VIEW_CLOCK] = KTR_CLOCK,
	};
	struct clock clock;
	size_t size;
	char *data;
	int err = instance_load(recorder->instance, view, &data, &size, error);

	if (err)
		return err;
	err = ktr_writer_add(recorder->writer, kinds[view], data, size, error);
	/* No reader would open the file, so fail now and not after the whole recording. */
	if (!err && view == KTRACER_VIEW_CLOCK)
		err = clock_init(&clock, (void *)data, size / sizeof(*clock.points), error);
	free(data);
	return err;
}

/* Writes all that it takes to read the records that follow, should the file end among them. */
int recorder_begin(struct recorder *recorder, struct error *error)
{
	int err = save(recorder, KTRACER_VIEW_STATUS, error);

	err = err ?: save(recorder, KTRACER_VIEW_FORMATS, error);
	err = err ?: save(recorder, KTRACER_VIEW_SYSCALLS, error);
	err = err ?: save(recorder, KTRACER_VIEW_TASKS, error);
	err = err ?: save(recorder, KTRACER_VIEW_CLOCK, error);
	for (uint32_t cpu = 0; !err && cpu < recorder->instance->cpus; cpu++)
		err = ktr_writer_stream(recorder->writer, &(struct stream){ .cpu = cpu }, error);
	return err;
}

/* Writes all that the rings of an instance in stream mode hold, straight from their mappings. */
int recorder_drain(struct recorder *recorder, struct error *error)
{
	struct instance *instance = recorder->instance;
	int err = instance_sync(instance, error);
	bool has_written = false;

	for (uint32_t cpu = 0; !err && cpu < instance->cpus; cpu++) {
		struct iovec records;

		err = instance_take(instance, cpu, &records, error);
		if (err || !records.iov_len)
			continue;
		err = ktr_writer_records(recorder->writer, cpu, &records, 1, error);
		has_written = true;
	}
	if (err || !has_written)
		return err;
	/* This gives the rings their room back now, and not at the next round. */
	err = instance_sync(instance, error);
	if (err || instance->time - recorder->calibrated < CALIBRATION_PERIOD)
		return err;
	recorder->calibrated = instance->time;
	return save(recorder, KTRACER_VIEW_CLOCK, error);
}

static int save_snapshot(struct recorder *recorder, const char *data, size_t size,
			 struct error *error)
{
	const struct ktracer_snapshot *header = (const void *)data;
	struct iovec records = { (void *)(header + 1), size - sizeof(*header) };
	struct stream stream;
	int err;

	if (size < sizeof(*header) || header->size != records.iov_len)
		return error_set(error, -EBADMSG, "the module's copy of a ring is damaged");
	stream = (struct stream){
		.cpu = header->cpu,
		.end = header->time,
		.written = header->written,
		.overwritten = header->overwritten,
		.pending = header->pending,
	};
	/* The counters come first, so that records for which there is no room count as lost. */
	err = ktr_writer_stream(recorder->writer, &stream, error);
	if (err || !records.iov_len)
		return err;
	return ktr_writer_records(recorder->writer, header->cpu, &records, 1, error);
}

static int copy_ring(struct recorder *recorder, uint32_t cpu, struct error *error)
{
	int fd = instance_open_view(recorder->instance, KTRACER_VIEW_SYNCED_CPU, cpu, error), err;
	size_t size;
	char *data;

	if (fd < 0)
		return fd == -ENXIO ? 0 : fd;
	err = file_load_open(fd, SIZE_MAX, &data, &size);
	close(fd);
	if (err)
		return error_set(error, err, "cannot copy the ring of CPU %u: %m", cpu);
	err = save_snapshot(recorder, data, size, error);
	free(data);
	return err;
}

static int save_counters(struct recorder *recorder, uint32_t cpu, struct error *error)
{
	const struct ktracer_cursor *cursor = &recorder->instance->cursors[cpu];
	struct stream stream = {
		.cpu = cpu,
		.end = recorder->instance->time,
		.written = cursor->events + cursor->pending,
		.pending = cursor->pending,
	};

	return ktr_writer_stream(recorder->writer, &stream, error);
}

/* Goes on after a failure: even a full disk has room for the counters that say what is missing. */
static int save_rest(struct recorder *recorder, int err, struct error *error)
{
	static const enum ktracer_view_kind views[] = {
		KTRACER_VIEW_STATUS,
		KTRACER_VIEW_CLOCK,
		KTRACER_VIEW_TASKS,
	};
	struct instance *instance = recorder->instance;
	struct error later;
	int step;

	for (uint32_t cpu = 0; cpu < instance->cpus; cpu++) {
		step = instance->overwrites ? copy_ring(recorder, cpu, err ? &later : error) :
					      save_counters(recorder, cpu, err ? &later : error);
		err = err ?: step;
	}
	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		step = save(recorder, views[i], err ? &later : error);
		err = err ?: step;
	}
	return err;
}

/* Writes what the rings of an instance in overwrite mode hold now, and lets them go on. */
int recorder_snapshot(struct recorder *recorder, struct error *error)
{
	return save_rest(recorder, instance_sync(recorder->instance, error), error);
}

/* Stops the instance and writes the rest, even after the failure @err. Returns the first one. */
int recorder_end(struct recorder *recorder, int err, struct error *error)
{
	struct error later;
	int step = instance_stop(recorder->instance, err ? &later : error);

	err = err ?: step;
	if (!err && !recorder->instance->overwrites)
		err = recorder_drain(recorder, error);
	return save_rest(recorder, err, error);
}

static int save_energy(const struct recorder *recorder, const struct energy *energy,
		       struct error *error)
{
	char *text;
	int err;

	if (!energy->count)
		return 0;
	text = energy_describe(energy);
	if (!text)
		return error_no_memory(error);
	err = ktr_writer_note(recorder->writer,
			      &(struct note){ "energy", recorder->instance->time, text }, error);
	free(text);
	return err;
}

static int save_task_lists(const struct recorder *recorder, struct task_list *start,
			   struct error *error)
{
	struct task_list end;
	size_t size;
	char *table;
	int err;

	task_list_take(&end);
	err = instance_load(recorder->instance, KTRACER_VIEW_TASKS, &table, &size, error);
	if (!err) {
		task_list_narrow(start, (void *)table, size / sizeof(struct ktracer_task));
		task_list_narrow(&end, (void *)table, size / sizeof(struct ktracer_task));
		free(table);
	}
	err = err ?: task_list_save(&end, true, recorder->writer, error);
	err = err ?: task_list_save(start, false, recorder->writer, error);
	task_list_release(&end);
	return err;
}

/*
 * Writes the energy and the task lists, after the last events. @start is the list from before the
 * first. The recording is worth keeping if this fails.
 */
int recorder_save_surroundings(const struct recorder *recorder, struct task_list *start,
			       const struct energy *energy, struct error *error)
{
	struct error cause;
	int err = save_energy(recorder, energy, &cause);

	if (err)
		return error_set(error, err, "the energy counters were not saved: %s", cause.text);
	err = save_task_lists(recorder, start, &cause);
	return err ? error_set(error, err, "the tasks' states were not saved: %s", cause.text) : 0;
}

struct finish {
	struct ktr_stage stage;
	struct type_table types;
	struct resolver resolver;
	struct cost cost; /* All zero if it cannot be known. */
	struct cost_estimate *estimate;
};

/* A recording is worth keeping without an estimate, so nothing here fails. */
static void start_cost(struct finish *finish)
{
	const struct ktr_buffer *part = &finish->stage.metadata->parts[KTR_STREAMS];
	const struct ktr_stream *streams = (const void *)part->data;

	if (cost_init(&finish->cost, finish->stage.status, &finish->types))
		return;
	for (size_t i = 0; i < part->size / sizeof(*streams); i++) {
		const struct stream stream = {
			.cpu = streams[i].cpu,
			.end = streams[i].end,
			.written = streams[i].written,
		};

		cost_add_cpu(&finish->cost, &stream);
	}
}

static int finish_start(struct ktr_stage *stage, struct error *error)
{
	const struct ktr_buffer *clock = &stage->metadata->parts[KTR_CLOCK];
	struct finish *finish = container_of(stage, struct finish, stage);
	struct resolver *resolver = &finish->resolver;
	int err;

	resolver->types = &finish->types;
	resolver->frames = stage->frames;
	/* Without times, no mapping can be told from an earlier one at its address. */
	if (clock_init(&resolver->clock, (const void *)clock->data,
		       clock->size / sizeof(*resolver->clock.points), error))
		resolver->mappings = NULL;
	err = type_table_init(&finish->types, stage->tep, error);
	if (!err)
		start_cost(finish);
	return err;
}

static int finish_see(struct ktr_stage *stage, struct ktr_records *event)
{
	struct finish *finish = container_of(stage, struct finish, stage);
	int err = resolver_rewrite(&finish->resolver, event);
	const struct event_type *type;
	size_t size;

	type = type_table_find(&finish->types, event->records->header.type);
	if (err || !type || !finish->cost.tallies)
		return err;
	size = event->count > 1 ? event->records[1].extension.size : KTRACER_RECORD_SIZE;
	size -= type->has_time ? 0 : sizeof(event->records->header.time);
	cost_add_event(&finish->cost, type, size > type->size ? size : type->size);
	return 0;
}

static void finish_end(struct ktr_stage *stage, int err)
{
	struct finish *finish = container_of(stage, struct finish, stage);

	if (!err && finish->cost.tallies)
		cost_estimate(&finish->cost, finish->estimate);
	cost_release(&finish->cost);
	type_table_release(&finish->types);
}

/*
 * Unwinds the user stacks and adds up the cost. Frees @writer, as ktr_writer_finish() does. Without
 * @mappings, every user stack is cut.
 */
int finish_recording(struct ktr_writer *writer, const struct mappings *mappings,
		     struct recording_totals *totals, struct error *error)
{
	struct finish finish = {
		.stage = { finish_start, finish_see, finish_end },
		.resolver.mappings = mappings,
		.estimate = &totals->cost,
	};

	totals->cost = (struct cost_estimate){};
	return ktr_writer_finish(writer, &finish.stage, &totals->file, error);
}
