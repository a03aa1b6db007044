// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/units.h"
#include "capture/live.h"
#include "capture/stacks/resolver.h"
#include "source/debugfs/folder.h"
#include "source/formats.h"

/* Events are shown this late: a writer may be held up between reading the clock and writing. */
#define MARGIN (100 * NSEC_PER_MSEC)
#define ROUND (50 * NSEC_PER_MSEC)

struct batch {
	char *records;
	size_t size;
};

/*
 * Records are copied out, so that those which must wait for the margin take up no room in the
 * ring. The timeline reads one batch while the other fills.
 */
struct queue {
	struct batch reading;
	struct batch filling;
};

struct live {
	struct capture *capture;
	struct queue *queues;
	uint64_t calibrated;
	uint64_t module_changes;
	struct type_table types;
	struct resolver resolver;
};

static int batch_append(struct batch *batch, const void *records, size_t size)
{
	if (array_reserve(batch->records, batch->size + size))
		return -ENOMEM;
	memcpy(batch->records + batch->size, records, size);
	batch->size += size;
	return 0;
}

/* Copies records, with the user stacks among them resolved. */
static int take_records(struct live *live, struct batch *batch, const struct iovec *records)
{
	union ktracer_record *record = records->iov_base;
	size_t left = records->iov_len / sizeof(*record);

	if (!live->capture->watch.cpus)
		return batch_append(batch, record, records->iov_len);
	while (left) {
		struct ktr_records event = { record, ktr_event_length(record, left) };

		record += event.count;
		left -= event.count;
		if (resolver_rewrite(&live->resolver, &event) ||
		    batch_append(batch, event.records, event.count * sizeof(*record)))
			return -ENOMEM;
	}
	return 0;
}

static int load_clock(struct source *source, struct instance *instance, struct error *error)
{
	struct live *live = source->private;
	size_t size;
	char *data;
	int err = instance_load(instance, KTRACER_VIEW_CLOCK, &data, &size, error);

	if (err)
		return err;
	free(source->clock_points);
	source->clock_points = (void *)data;
	source->clock_point_count = size / sizeof(*source->clock_points);
	return clock_init(&live->resolver.clock, source->clock_points, source->clock_point_count,
			  error);
}

static int load_metadata(struct source *source, struct instance *instance, struct error *error)
{
	size_t size;
	char *data;
	int err;

	err = instance_load(instance, KTRACER_VIEW_STATUS, &data, &size, error);
	if (err)
		return err;
	if (status_parse(&source->status, data))
		return error_no_memory(error);
	err = instance_load(instance, KTRACER_VIEW_TASKS, &data, &size, error);
	if (err)
		return err;
	source->tasks = (void *)data;
	source->task_count = size / sizeof(*source->tasks);
	err = instance_load(instance, KTRACER_VIEW_SYSCALLS, &data, &size, error);
	if (err)
		return err;
	if (syscall_table_parse(&source->syscalls, data))
		return error_set(error, -EBADMSG, "the module's table of syscalls is damaged");
	err = instance_load(instance, KTRACER_VIEW_FORMATS, &data, &size, error);
	if (err)
		return err;
	source->plugins = formats_load_plugins(source->tep, data);
	err = formats_parse_trusted(source->tep, data, error);
	free(data);
	return err ?: load_clock(source, instance, error);
}

static int live_create(struct source *source, const char *path, struct error *error)
{
	source->name = "the capture";
	source->is_live = true;
	source->private = calloc(1, sizeof(struct live));
	return source->private ? 0 : error_no_memory(error);
}

static int live_read(struct source *source, size_t stream, struct block *block, struct error *error)
{
	struct queue *queue = &((struct live *)source->private)->queues[stream];
	struct batch next = queue->filling;

	if (!next.size)
		return 0;
	queue->filling = queue->reading;
	queue->filling.size = 0;
	queue->reading = next;
	*block = (struct block){ .encoding = BLOCK_RECORDS,
				 .data = next.records,
				 .size = next.size };
	return 1;
}

static int live_load_symbols(struct source *source)
{
	struct live *live = source->private;

	live->module_changes = instance_count(&live->capture->instance, "module_changes");
	return folder_load_symbols(&source->symbols, status_get(&source->status, "events"));
}

static void live_close(struct source *source)
{
	struct live *live = source->private;

	if (!live)
		return;
	for (size_t i = 0; i < source->stream_count; i++) {
		free(live->queues[i].reading.records);
		free(live->queues[i].filling.records);
	}
	type_table_release(&live->types);
	free(live->queues);
	free(live);
}

static const struct source_ops live_source = {
	.open = live_create,
	.read = live_read,
	.load_symbols = live_load_symbols,
	.close = live_close,
};

static int attach(struct source *source, struct capture *capture, struct error *error)
{
	struct live *live = source->private;
	uint32_t cpus = capture->instance.cpus;

	live->capture = capture;
	live->queues = calloc(cpus, sizeof(*live->queues));
	source->streams = calloc(cpus, sizeof(*source->streams));
	if (!live->queues || !source->streams)
		return error_no_memory(error);
	for (uint32_t cpu = 0; cpu < cpus; cpu++)
		source->streams[cpu].cpu = cpu;
	source->stream_count = cpus;
	resolver_init(&live->resolver, &live->types, &source->frames);
	live->resolver.mappings = &capture->watch.mappings;
	return load_metadata(source, &capture->instance, error) ?:
		       type_table_init(&live->types, source->tep, error);
}

/* The source is empty until live_wait(). @capture must be in stream mode, and outlive it. */
int live_open(struct source **result, struct capture *capture, struct error *error)
{
	int err = source_open_as(result, &live_source, NULL, error);

	if (err)
		return err;
	err = attach(*result, capture, error);
	if (err)
		source_close(*result);
	return err;
}

static int drain(struct source *source, struct instance *instance, struct error *error)
{
	struct live *live = source->private;
	bool has_taken = false;

	for (uint32_t cpu = 0; cpu < instance->cpus; cpu++) {
		struct iovec records;
		int err = instance_take(instance, cpu, &records, error);

		if (err)
			return err;
		source->streams[cpu].pending = instance->cursors[cpu].pending;
		if (!records.iov_len)
			continue;
		if (take_records(live, &live->queues[cpu].filling, &records))
			return error_no_memory(error);
		has_taken = true;
	}
	/* Printing is slow, so the rings get their room back first. */
	return has_taken ? instance_sync(instance, error) : 0;
}

/*
 * Waits a moment, and adds what has been recorded since to the source @data. That ceases to be live
 * when its capture is over.
 */
int live_wait(void *data, struct error *error)
{
	struct source *source = data;
	struct live *live = source->private;
	struct capture *capture = live->capture;
	struct instance *instance = &capture->instance;
	uint64_t time;
	int err;

	err = capture_wait(capture, ROUND, error);
	if (err)
		return err;
	if (capture->is_unheard)
		return error_set(error, -EPIPE, "standard output: %m");
	err = capture->is_over ? instance_stop(instance, error) : instance_sync(instance, error);
	if (err)
		return err;
	time = instance->time;
	source->horizon = time > MARGIN ? time - MARGIN : 0;
	source->is_live = !capture->is_over;
	for (size_t i = 0; capture->is_over && i < source->stream_count; i++)
		source->streams[i].end = time;
	watch_drain(&capture->watch);
	err = drain(source, instance, error);
	if (source->symbols_tried &&
	    instance_count(instance, "module_changes") != live->module_changes)
		source_forget_symbols(source);
	/* The calibration must reach past the events that are about to be shown. */
	if (err || (source->is_live && source->horizon < live->calibrated))
		return err;
	live->calibrated = time;
	return load_clock(source, instance, error);
}
