// SPDX-License-Identifier: GPL-2.0-only
#include "capture/finish.h"
#include "capture/stacks/resolver.h"
#include "source/ktr/finish.h"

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

static int start(struct ktr_stage *stage, struct error *error)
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

static int see(struct ktr_stage *stage, struct ktr_records *event)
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

static void end(struct ktr_stage *stage, int err)
{
	struct finish *finish = container_of(stage, struct finish, stage);

	if (!err && finish->cost.tallies)
		cost_estimate(&finish->cost, finish->estimate);
	cost_release(&finish->cost);
	type_table_release(&finish->types);
}

/* Frees @writer, as ktr_writer_finish() does. Without @mappings, every user stack is cut. */
int finish_recording(struct ktr_writer *writer, const struct mappings *mappings,
		     struct recording_totals *totals, struct error *error)
{
	struct finish finish = {
		.stage = { start, see, end },
		.resolver.mappings = mappings,
		.estimate = &totals->cost,
	};

	totals->cost = (struct cost_estimate){};
	return ktr_writer_finish(writer, &finish.stage, &totals->file, error);
}
