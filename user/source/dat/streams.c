// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <ktracer/record.h>

#include "base/array.h"
#include "base/number.h"
#include "source/dat/carried.h"
#include "source/dat/streams.h"

/* Far more than a kernel can count, and little enough that sums do not wrap. */
#define COUNT_MAX (1ULL << 46)

/* Returns NULL at the end of a lane. */
static const struct dat_record *head_of(const struct dat_reader *reader)
{
	return reader->at < reader->batch.size ? (void *)(reader->batch.data + reader->at) : NULL;
}

/* Fetches more if a batch is used up, which ends the life of the events in it. */
static int refill(struct dat_streams *streams, struct dat_reader *reader, struct error *error)
{
	if (!reader->at || reader->at < reader->batch.size)
		return 0;
	reader->at = 0;
	return dat_worker_fetch(streams->worker, reader - streams->readers, &reader->batch, error);
}

static void consume(struct dat_reader *reader)
{
	reader->at += dat_record_size(head_of(reader));
	reader->has_begun = true;
	reader->is_loss_told = false;
}

/* Whether the lane's events are missing, from its last one until its next or its end. */
static bool owes_loss(const struct dat_streams *streams, const struct dat_reader *reader)
{
	const struct dat_record *record = head_of(reader);

	if (reader->is_loss_told)
		return false;
	return record ? record->missed && !streams->types->lost : reader->lane->is_damaged;
}

/* A full page has no room for the count, but the kernel's total gives that of a lane's only one. */
static bool can_count(const struct dat_reader *reader)
{
	return reader->lane->uncounted == 1 && reader->overrun > reader->lane->missed;
}

/* Takes the loss that a lane owes. Returns its size, which is 1 if @is_uncounted. */
static uint64_t take_loss(struct dat_reader *reader, bool *is_uncounted)
{
	const struct dat_record *record = head_of(reader);

	reader->is_loss_told = true;
	*is_uncounted = !record || (record->missed < 0 && !can_count(reader));
	if (*is_uncounted)
		return 1;
	return record->missed > 0 ? (uint64_t)record->missed :
				    reader->overrun - reader->lane->missed;
}

static void give_loss(struct dat_streams *streams, struct dat_cpu *cpu, struct dat_reader *reader,
		      struct block *block)
{
	uint32_t cause = reader->has_begun ? KTRACER_LOST_FULL : KTRACER_LOST_OVERWRITTEN;
	const struct dat_record *next = head_of(reader);
	bool is_uncounted;
	uint64_t count = take_loss(reader, &is_uncounted);

	dat_rewrite_loss(streams->types, next, count, next ? cause : KTRACER_LOST_DAMAGED,
			 is_uncounted, block);
	if (cpu->twins)
		dat_twins_forget(cpu->twins);
}

/* Finds the lane whose event or loss comes next, and gives @block its time. */
static struct dat_reader *choose(const struct dat_streams *streams, size_t stream,
				 struct block *block)
{
	struct dat_reader *first = NULL;
	size_t gaps = 0;

	for (struct dat_reader *each = streams->cpus[stream].readers; each; each = each->next) {
		const struct dat_record *record = head_of(each);
		uint64_t time = record ? record->time : streams->source->streams[stream].end;
		bool owes = owes_loss(streams, each);

		gaps += owes;
		if ((record || owes) && (!first || time < block->time)) {
			first = each;
			block->time = time;
		}
	}
	block->is_in_gap = first &&
			   (streams->cpus[stream].is_in_gap || gaps > owes_loss(streams, first));
	return first;
}

/* Other streams are read before this one's block is used. */
static int keep_copy(const struct dat_streams *streams, struct dat_cpu *cpu, struct block *block,
		     struct error *error)
{
	if (block->data != streams->types->buffer)
		return 1;
	if (array_reserve(cpu->copy, block->size))
		return error_no_memory(error);
	block->data = memcpy(cpu->copy, block->data, block->size);
	return 1;
}

/* As a source's read operation. */
int dat_streams_read(struct dat_streams *streams, size_t stream, struct block *block,
		     struct error *error)
{
	struct dat_cpu *cpu = &streams->cpus[stream];

	block->encoding = BLOCK_EVENT;
	for (;;) {
		const struct dat_record *record;
		const struct dat_type *type;
		struct dat_reader *reader;

		for (reader = cpu->readers; reader; reader = reader->next) {
			int err = refill(streams, reader, error);

			if (err)
				return err;
		}
		reader = choose(streams, stream, block);
		if (!reader)
			return 0;
		if (owes_loss(streams, reader)) {
			give_loss(streams, cpu, reader, block);
			break;
		}
		record = head_of(reader);
		consume(reader);
		type = dat_type_of(streams->types, record);
		if (type->format && type->format == streams->types->gap) {
			cpu->is_in_gap = dat_field_number(tep_find_field(type->format, "is_open"),
							  record->data, record->size);
			continue;
		}
		if (type->is_skipped)
			continue;
		dat_rewrite(streams->types, record, block);
		if (!cpu->twins ||
		    !dat_twins_repeats(cpu->twins, type, reader->lane->buffer, block))
			break;
		streams->source->repeats++;
	}
	return keep_copy(streams, cpu, block, error);
}

static void apply_counter(struct dat_streams *streams, const char *buffer, uint64_t cpu,
			  const char *key, uint64_t count)
{
	struct source *source = streams->source;

	if (cpu >= source->stream_count || count > COUNT_MAX)
		return;
	for (struct dat_reader *each = streams->cpus[cpu].readers; each; each = each->next) {
		if (strcmp(streams->worker->survey->buffers[each->lane->buffer], buffer) != 0)
			continue;
		if (!strcmp(key, "overrun")) {
			each->overrun = count;
		} else if (!strcmp(key, "dropped events") || !strcmp(key, "commit overrun")) {
			source->streams[cpu].pending += count;
			streams->unplaced += count;
		}
	}
}

static void read_counters(struct dat_streams *streams, char *stats)
{
	const char *buffer = "";
	uint64_t cpu = 0, number;

	for (char *value; (value = strsep(&stats, "\n"));) {
		const char *key = strsep(&value, ":");

		if (!value || !*value++)
			continue;
		if (!strcmp(key, "Buffer"))
			buffer = value;
		else if (number_parse(value, 10, &number))
			continue;
		else if (!strcmp(key, "CPU"))
			cpu = number;
		else
			apply_counter(streams, buffer, cpu, key, number);
	}
}

static int64_t lost_field(const struct dat_streams *streams, const struct dat_record *record,
			  const char *name)
{
	return dat_field_number(tep_find_field(streams->types->lost, name), record->data,
				record->size);
}

/* The timeline must know from the outset of a history that is overwritten. */
static void find_overwritten(const struct dat_streams *streams, struct dat_reader *reader,
			     struct stream *stream)
{
	const struct dat_record *record = head_of(reader);
	const struct dat_types *types = streams->types;

	if (!record || reader->next)
		return;
	if (owes_loss(streams, reader)) {
		stream->overwritten = take_loss(reader, &stream->is_uncounted);
	} else if (types->lost && dat_type_of(types, record)->format == types->lost &&
		   lost_field(streams, record, "cause") == KTRACER_LOST_OVERWRITTEN) {
		stream->overwritten = lost_field(streams, record, "count");
		stream->is_uncounted = lost_field(streams, record, "uncounted");
		stream->start = record->time | KTRACER_TIME_NS;
		consume(reader);
	}
}

static int make_streams(struct dat_streams *streams, size_t count)
{
	const struct dat_survey *survey = streams->worker->survey;
	struct source *source = streams->source;
	uint64_t end = 0, stated;

	for (size_t i = 0; i < survey->lane_count; i++) {
		count = MAX(count, survey->lanes[i].cpu + 1);
		end = MAX(end, survey->lanes[i].last);
	}
	/* An export of ours knows when its recording ended. */
	if (!number_parse(status_get(&source->status, CARRIED_END), 10, &stated))
		end = MAX(end, MIN(stated, KTRACER_TIME_NS - 1));
	source->streams = calloc(count + 1, sizeof(*source->streams));
	streams->cpus = calloc(count + 1, sizeof(*streams->cpus));
	streams->readers = calloc(survey->lane_count + 1, sizeof(*streams->readers));
	if (!source->streams || !streams->cpus || !streams->readers)
		return -ENOMEM;
	source->stream_count = count;
	for (size_t i = 0; i < count; i++)
		source->streams[i] = (struct stream){ .cpu = i, .end = end };
	for (size_t i = survey->lane_count; i--;) {
		struct dat_cpu *cpu = &streams->cpus[survey->lanes[i].cpu];

		if (!cpu->twins && (cpu->readers || streams->types->has_twins)) {
			cpu->twins = calloc(1, sizeof(*cpu->twins));
			if (!cpu->twins)
				return -ENOMEM;
		}
		streams->readers[i].lane = &survey->lanes[i];
		streams->readers[i].next = cpu->readers;
		cpu->readers = &streams->readers[i];
	}
	return 0;
}

/**
 * dat_streams_start() - give a source its streams
 * @streams: zero but for its source, worker and types; to be released even on failure
 * @header: the file's header, whose counters are used up
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int dat_streams_start(struct dat_streams *streams, struct dat_header *header, struct error *error)
{
	if (make_streams(streams, header->cpu_count))
		return error_no_memory(error);
	if (!streams->types->lost)
		read_counters(streams, header->stats);
	for (uint32_t i = 0; i < streams->worker->survey->lane_count; i++) {
		struct dat_reader *reader = &streams->readers[i];
		int err = dat_worker_fetch(streams->worker, i, &reader->batch, error);

		if (err)
			return err;
		streams->overrun += reader->overrun;
		streams->has_uncounted |= reader->lane->uncounted && !can_count(reader);
	}
	for (size_t i = 0; i < streams->source->stream_count; i++)
		if (streams->cpus[i].readers)
			find_overwritten(streams, streams->cpus[i].readers,
					 &streams->source->streams[i]);
	return 0;
}

void dat_streams_release(struct dat_streams *streams)
{
	for (size_t i = 0; streams->cpus && i < streams->source->stream_count; i++) {
		for (struct dat_reader *each = streams->cpus[i].readers; each; each = each->next)
			free(each->batch.data);
		free(streams->cpus[i].twins);
		free(streams->cpus[i].copy);
	}
	free(streams->readers);
	free(streams->cpus);
}
