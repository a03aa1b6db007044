// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "capture/finishing.h"
#include "source/ktr/finish.h"
#include "timeline/checkpoint.h"

/* The most events that a reader goes through to reach a moment, unless the model is very large. */
#define CHECKPOINT_EVENTS (1U << 16)

struct finish {
	struct ktr_stage stage;
	struct type_table types;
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
	struct finish *finish = container_of(stage, struct finish, stage);
	int err = type_table_init(&finish->types, stage->tep, error);

	if (!err)
		start_cost(finish);
	return err;
}

static void finish_see(struct ktr_stage *stage, const struct ktr_records *event)
{
	struct finish *finish = container_of(stage, struct finish, stage);
	const struct event_type *type;
	size_t size;

	type = type_table_find(&finish->types, event->records->header.type);
	if (!type || !finish->cost.tallies)
		return;
	size = event->count > 1 ? event->records[1].extension.size : KTRACER_RECORD_SIZE;
	size -= type->has_time ? 0 : sizeof(event->records->header.time);
	cost_add_event(&finish->cost, type, size > type->size ? size : type->size);
}

static void finish_end(struct ktr_stage *stage, int err)
{
	struct finish *finish = container_of(stage, struct finish, stage);

	if (!err && finish->cost.tallies)
		cost_estimate(&finish->cost, finish->estimate);
	cost_release(&finish->cost);
	type_table_release(&finish->types);
}

/* Returns its size, 0 if this is no moment for one, or a negative errno. */
static ssize_t add_checkpoint(struct ktr_writer *writer, struct timeline *timeline,
			      struct error *error)
{
	struct ktr_chunk chunk = { .kind = KTR_CHECKPOINT, .before = CHECKPOINT_MODEL };
	struct ktr_buffer state = {};
	FILE *out = open_memstream(&state.data, &state.size);
	int got;

	if (!out)
		return -ENOMEM;
	got = timeline_save(timeline, out, &chunk.first, error);
	if (fclose(out))
		got = -ENOMEM;
	if (got > 0)
		got = ktr_writer_chunk(writer, chunk, state.data, state.size, error) ?: 1;
	free(state.data);
	return got > 0 ? (ssize_t)state.size : got;
}

/* Checkpoints only save a reader time, so a file is whole without them. */
static void add_checkpoints(struct ktr_writer *writer)
{
	const char *path = ktr_writer_path(writer);
	uint64_t due = CHECKPOINT_EVENTS;
	const struct event *event;
	struct timeline *timeline;
	struct source *source;
	struct error ignored;
	ssize_t size = 0;

	if (!path || ktr_writer_totals(writer)->events <= due ||
	    source_open_as(&source, &ktr_source, path, &ignored))
		return;
	if (!timeline_open(&timeline, source, &ignored)) {
		while (size >= 0 && timeline_next(timeline, &event, &ignored) > 0) {
			if (event->sequence < due)
				continue;
			size = add_checkpoint(writer, timeline, &ignored);
			if (size > 0)
				due += MAX(CHECKPOINT_EVENTS, size / 2);
		}
		timeline_close(timeline);
	}
	source_close(source);
}

/* Frees @writer, as ktr_writer_finish() does. */
int finish_recording(struct ktr_writer *writer, struct recording_totals *totals,
		     struct error *error)
{
	struct finish finish = {
		.stage = { .start = finish_start, .see = finish_see, .end = finish_end },
		.estimate = &totals->cost,
	};

	totals->cost = (struct cost_estimate){};
	add_checkpoints(writer);
	return ktr_writer_finish(writer, &finish.stage, &totals->file, error);
}
