// SPDX-License-Identifier: GPL-2.0-only
#include "source/ktr/reader.h"

static enum ktr_phase phase_of(const struct ktr_reader *reader, uint64_t time)
{
	if (!reader->has_window)
		return KTR_INSIDE;
	if (ktr_is_before(time, &reader->window.from))
		return KTR_BEFORE;
	return ktr_is_before(time, &reader->window.to) ? KTR_INSIDE : KTR_AFTER;
}

static bool is_in_phase(const struct ktr_reader *reader, const struct ktr_chunk *chunk)
{
	return phase_of(reader, chunk->first) <= reader->phase &&
	       phase_of(reader, chunk->last) >= reader->phase;
}

/* Leaves waiting those of the chunk's events that belong to the phase. */
static void trim(struct ktr_reader *reader)
{
	union ktracer_record *first = reader->records.records;
	union ktracer_record *end = first + reader->records.count, *last = end;

	if (reader->has_window) {
		while (first < end && phase_of(reader, first->header.time) < reader->phase)
			first += ktr_event_length(first, end - first);
		for (last = first;
		     last < end && phase_of(reader, last->header.time) <= reader->phase;)
			last += ktr_event_length(last, end - last);
	}
	reader->waiting = (struct ktr_records){ first, last - first };
}

static int load(struct ktr_reader *reader, const struct ktr_entry *entry)
{
	int err = ktr_file_load_records(reader->file, entry, &reader->records);

	if (err == -EBADMSG)
		ktr_file_note_damage(reader->file, entry->offset);
	else if (!err)
		trim(reader);
	return err;
}

/* Makes up a lost event for all that is unaccounted for among the CPU's first @events. */
static void account(struct ktr_reader *reader, uint64_t events, uint64_t time,
		    enum ktracer_lost_cause cause)
{
	if (events <= reader->accounted)
		return;
	reader->lost = (union ktracer_record){
		.header = { .type = KTRACER_TYPE_LOST, .time = time },
		.payload = { events - reader->accounted, cause },
	};
	reader->accounted = events;
}

static int visit_events(struct ktr_reader *reader, const struct ktr_entry *entry)
{
	const struct ktr_chunk *chunk = &entry->chunk;
	int err;

	if (chunk->before < reader->listed) {
		ktr_file_note_damage(reader->file, entry->offset);
		return 0;
	}
	reader->listed = chunk->before + chunk->events;
	if (!is_in_phase(reader, chunk)) {
		reader->accounted += chunk->events;
		return 0;
	}
	reader->time = chunk->last;
	err = load(reader, entry);
	if (err)
		return err;
	account(reader, chunk->before, chunk->first, KTRACER_LOST_DAMAGED);
	reader->accounted = reader->listed;
	return 0;
}

/* If the file is sound, events that the counters tell of beyond its chunks found no room in it. */
static void visit_end(struct ktr_reader *reader)
{
	const struct stream *stream = reader->stream;
	uint64_t outside = stream->overwritten + stream->pending;
	uint64_t events = stream->written > outside ? stream->written - outside : 0;
	bool is_sound = reader->file->ending >= KTR_COMPLETE && !reader->file->damage_count;

	if (events <= reader->listed)
		account(reader, reader->listed, reader->time, KTRACER_LOST_DAMAGED);
	else
		account(reader, events, stream->end ? stream->end | KTRACER_TIME_NS : reader->time,
			is_sound ? KTRACER_LOST_FULL : KTRACER_LOST_DAMAGED);
}

static void end_phase(struct ktr_reader *reader)
{
	if (reader->phase == KTR_INSIDE)
		account(reader, reader->has_window ? reader->listed : 0, reader->time,
			KTRACER_LOST_DAMAGED);
	else if (reader->phase == KTR_AFTER)
		visit_end(reader);
	reader->phase++;
	reader->next = 0;
}

static int step(struct ktr_reader *reader)
{
	const struct ktr_entry *entry;

	if (reader->next == reader->file->count ||
	    (!reader->has_window && reader->phase != KTR_INSIDE)) {
		end_phase(reader);
		return 0;
	}
	entry = &reader->file->entries[reader->next++];
	if (entry->chunk.cpu != reader->stream->cpu)
		return 0;
	if (reader->phase == KTR_INSIDE)
		return ktr_holds_events(&entry->chunk) ? visit_events(reader, entry) : 0;
	if (entry->chunk.kind == KTR_LANDMARKS && is_in_phase(reader, &entry->chunk))
		return load(reader, entry);
	return 0;
}

/* Gives the next block and returns 1, or returns 0 at the end, or -ENOMEM. */
int ktr_reader_next(struct ktr_reader *reader, struct block *block)
{
	reader->lost.header.type = 0;
	while (!reader->waiting.count && !reader->lost.header.type) {
		if (reader->phase == KTR_DONE)
			return 0;
		if (step(reader) == -ENOMEM)
			return -ENOMEM;
	}
	block->encoding = BLOCK_RECORDS;
	if (reader->lost.header.type) {
		block->data = &reader->lost;
		block->size = sizeof(reader->lost);
	} else {
		block->data = reader->waiting.records;
		block->size = reader->waiting.count * KTRACER_RECORD_SIZE;
		reader->waiting.count = 0;
	}
	return 1;
}
