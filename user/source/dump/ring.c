// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "base/number.h"
#include "source/dump/anchor.h"
#include "source/dump/ring.h"

#define RECORD KTRACER_RECORD_SIZE

/* How far checking runs ahead of reading. */
#define RUN_SIZE (16 * DUMP_PAGE)

/* Returns NULL if the dump lacks it. It is valid until the next call. */
static const union ktracer_record *record_at(struct dump_ring *ring, uint64_t position)
{
	uint64_t frame = ring->frames[position % ring->size / DUMP_PAGE];

	if (frame != ring->frame)
		ring->frame = dump_memory_read_frame(ring->memory, frame, ring->page) ? 0 : frame;
	return ring->frame ? &ring->page[position % DUMP_PAGE / RECORD] : NULL;
}

static bool is_extension(const union ktracer_record *record)
{
	return record && record->header.type == KTRACER_TYPE_EXTENSION;
}

/* Returns where the event at a position ends, or 0 if its extensions are not all there. */
static uint64_t follow_extensions(struct dump_ring *ring, uint64_t position, uint64_t limit)
{
	const union ktracer_record *record;
	uint32_t size, index = 1;

	position += RECORD;
	if (position == limit)
		return position;
	record = record_at(ring, position);
	/* Without the next page, there is no telling whether the event goes on there. */
	if (!record || !record->header.type)
		return position < ring->state.head ? 0 : position;
	if (!is_extension(record))
		return position;
	size = record->extension.size;
	if (size <= RECORD || size > KTRACER_EVENT_MAX)
		return 0;
	for (size_t joined = RECORD; joined < size; joined += KTRACER_EXTENSION_PAYLOAD) {
		record = position < limit ? record_at(ring, position) : NULL;
		if (!record || record->extension.type != KTRACER_TYPE_EXTENSION ||
		    record->extension.index != index++ || record->extension.size != size)
			return 0;
		position += RECORD;
	}
	return position;
}

/**
 * check_event() - tell whether a whole event starts at a position
 * @ring: the ring, whose time becomes that of the event
 * @position: before the reserve
 * @weight: receives how many events it counts as
 *
 * The event at the head was being written. Those after it interrupted its writer, and may be all
 * that tells of a crash there. Of these the last may be unfinished too, and records that were
 * claimed and never written still hold what is older.
 *
 * Return: where it ends, or 0.
 */
static uint64_t check_event(struct dump_ring *ring, uint64_t position, uint64_t *weight)
{
	const union ktracer_record *record = record_at(ring, position);
	const bool is_published = position < ring->state.head;
	uint64_t time, end;

	if (!record || is_extension(record) || position == ring->state.head)
		return 0;
	time = record->header.time;
	if (!time || !tep_find_event(ring->source->tep, record->header.type) ||
	    !(time & KTRACER_TIME_NS || ring->source->clock_point_count))
		return 0;
	if (!is_published && ring->time &&
	    (time < ring->time || (time ^ ring->time) & KTRACER_TIME_NS))
		return 0;
	*weight = record->header.type == KTRACER_TYPE_LOST ? record->payload[0] : 1;
	end = follow_extensions(ring, position,
				is_published ? ring->state.head : ring->state.reserve);
	if (!end || (!is_published && end == ring->state.reserve))
		return 0;
	ring->time = time;
	return end;
}

/* Checks some more events, and returns how many. If there are none, @ring->checked stays. */
static uint64_t check_run(struct dump_ring *ring)
{
	const uint64_t limit = MIN(ring->checked + RUN_SIZE, ring->state.reserve);
	uint64_t events = 0, weight, end;

	while (ring->checked < limit && (end = check_event(ring, ring->checked, &weight))) {
		ring->checked = end;
		events += weight;
	}
	return events;
}

/* Goes on to the next whole event, or to the end. */
static void skip_gap(struct dump_ring *ring)
{
	uint64_t weight;

	if (ring->checked < ring->state.head)
		ring->is_damaged = true;
	do {
		ring->checked += record_at(ring, ring->checked) ?
					 RECORD :
					 DUMP_PAGE - ring->checked % DUMP_PAGE;
	} while (ring->checked < ring->state.reserve && !check_event(ring, ring->checked, &weight));
	ring->checked = MIN(ring->checked, ring->state.reserve);
}

/* Claims have taken the place of the oldest records, whether or not they were written. */
static void rewind_ring(struct dump_ring *ring)
{
	uint64_t position = ring->state.reserve - MIN(ring->state.reserve, ring->size);

	while (position && position < ring->state.head && is_extension(record_at(ring, position)))
		position += RECORD;
	ring->position = position;
	ring->checked = position;
	ring->time = 0;
}

static void count_events(struct dump_ring *ring, struct stream *stream)
{
	uint64_t found = 0, missing;

	for (rewind_ring(ring); ring->checked < ring->state.reserve;) {
		uint64_t start = ring->checked;

		found += check_run(ring);
		if (ring->checked == start) {
			skip_gap(ring);
			found++;
		}
	}
	/* A writer claims its records first, and counts its event afterwards. */
	missing = ring->state.events - MIN(found, ring->state.events);
	if (ring->state.reserve > ring->size)
		stream->overwritten = missing;
	else
		ring->unplaced = missing;
	stream->pending = ring->state.pending;
	stream->written = found + missing + stream->pending;
	rewind_ring(ring);
}

static bool is_possible(const struct ktracer_ring_state *state, uint64_t size)
{
	return powerof2(size) && size % DUMP_PAGE == 0 && state->head <= state->reserve &&
	       state->reserve - state->head <= size && (size || !state->reserve) &&
	       (state->head | state->reserve) % RECORD == 0;
}

/**
 * dump_ring_open() - find a ring's records, and count its events
 * @ring: zero but for its memory and source; its frames are to be freed even on failure
 * @place: where it is
 * @budget: the bytes that it and further rings can have; lessened by its own
 * @stream: receives the counts
 *
 * A ring whose counters are missing or impossible is damaged, and empty.
 *
 * Return: 0 or -ENOMEM.
 */
int dump_ring_open(struct dump_ring *ring, const struct ktracer_anchor_ring *place,
		   uint64_t *budget, struct stream *stream)
{
	struct ktracer_area used = place->records;
	struct ktracer_ring_state state = {};
	int err = dump_memory_read(ring->memory, place->state, &state, sizeof(state));

	state.reserve &= ~KTRACER_RESERVE_OWED;
	used.size = MIN(used.size, state.reserve);
	if (err || !is_possible(&state, place->records.size) || used.size > *budget) {
		ring->is_damaged = true;
		return 0;
	}
	*budget -= used.size;
	ring->frames = dump_area_list(ring->memory, &used);
	if (!ring->frames)
		return -ENOMEM;
	ring->state = state;
	ring->size = place->records.size;
	count_events(ring, stream);
	return 0;
}

static void give_gap(struct dump_ring *ring, struct block *block)
{
	uint64_t started = 0;

	skip_gap(ring);
	ring->position = ring->checked;
	number_parse(status_get(&ring->source->status, "started_ns"), 10, &started);
	ring->lost = (union ktracer_record){
		.header.type = KTRACER_TYPE_LOST,
		.header.time = ring->time ?: started | KTRACER_TIME_NS,
		.payload = { 1 + ring->unplaced, KTRACER_LOST_DAMAGED },
	};
	ring->unplaced = 0;
	*block = (struct block){ .encoding = BLOCK_RECORDS, .data = &ring->lost, .size = RECORD };
}

/* Gives the next block and returns 1, or returns 0 at the end, or -EIO if the file has changed. */
int dump_ring_read(struct dump_ring *ring, struct block *block)
{
	if (ring->position == ring->state.reserve)
		return 0;
	if (ring->position == ring->checked)
		check_run(ring);
	if (ring->position == ring->checked) {
		give_gap(ring, block);
		return 1;
	}
	*block = (struct block){
		.encoding = BLOCK_RECORDS,
		.data = record_at(ring, ring->position),
		.size = MIN(ring->checked - ring->position, DUMP_PAGE - ring->position % DUMP_PAGE),
	};
	ring->position += block->size;
	return block->data ? 1 : -EIO;
}
