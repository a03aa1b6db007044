// SPDX-License-Identifier: GPL-2.0-only
/* Events whose records bear their own positions, so that a stale or missing part shows. */
#include "model.h"

#define HALF (RECORD / 2)

static union ktracer_record record_of(struct ktracer_claim claim, unsigned int index,
				      unsigned int records)
{
	if (index)
		return (union ktracer_record){
			.extension = { KTRACER_TYPE_EXTENSION,
				       index,
				       claim.position,
				       { claim.time, records, claim.position } },
		};
	return (union ktracer_record){
		.header = { .type = TYPE_EVENT, .tid = claim.position, .time = claim.time },
		.payload = { records, claim.position },
	};
}

/* Only a snapshot looks past the head. For it, the first and last half records are steps apart. */
void events_fill(struct ktracer_claim claim, unsigned int records, bool has_steps)
{
	for (unsigned int index = 0; index < records; index++) {
		union ktracer_record record = record_of(claim, index, records);
		char *place = (char *)ktracer_ring_at(&memory.ring,
						      claim.position + index * RECORD);

		memcpy(place, &record, HALF);
		if (has_steps && (!index || index == records - 1))
			cpu_step();
		memcpy(place + HALF, (char *)&record + HALF, HALF);
	}
}

static unsigned int check_event(const union ktracer_record *first, u64 position)
{
	struct ktracer_claim claim = { position, first->header.time };
	u64 records = first->payload[0];

	require(records && records <= RING_RECORDS_MOST, "a torn event is visible");
	for (unsigned int index = 0; index < records; index++) {
		union ktracer_record record = record_of(claim, index, records);

		require(!memcmp(&record, ktracer_ring_at(&memory.ring, position + index * RECORD),
				RECORD),
			"a torn event is visible");
	}
	return records;
}

/* Checks the event at the tally's position, which is before the head, and steps past it. */
void events_read(struct tally *tally)
{
	const union ktracer_record *first = ktracer_ring_at(&memory.ring, tally->position);
	u64 start = tally->position, quarter = ktracer_ring_size(&memory.ring) / 4;

	if (first->header.type == KTRACER_TYPE_LOST) {
		require(first->payload[1] == KTRACER_LOST_FULL, "a torn event is visible");
		tally->lost += first->payload[0];
		tally->position += RECORD;
	} else {
		tally->events++;
		tally->position += check_event(first, start) * RECORD;
	}
	require(tally->position <= memory.ring.head, "the head is inside an event");
	require(first->header.time >= tally->time, "time goes back");
	tally->time = first->header.time;
	tally->quarters += (start ^ tally->position) >= quarter;
}
