/* SPDX-License-Identifier: GPL-2.0-only */
/* One CPU's ring in a dump. Its writers may have stopped at any instruction. */
#ifndef SOURCE_DUMP_RING_H
#define SOURCE_DUMP_RING_H

#include <ktracer/record.h>
#include <ktracer/ring.h>

#include "source/dump/memory.h"
#include "source/source.h"

#define DUMP_PAGE_RECORDS (DUMP_PAGE / KTRACER_RECORD_SIZE)

/* A ring being read. */
struct dump_ring {
	const struct dump_memory *memory;
	const struct source *source; /* has the formats and the clock */
	struct ktracer_ring_state state; /* its counters, with no flag in the reserve */
	uint64_t size;
	uint64_t *frames; /* its pages, as far as it has been written */
	uint64_t position; /* of the next record to give */
	uint64_t checked; /* the position up to which records are known to be of whole events */
	uint64_t time; /* the raw time of the latest event that was checked, or 0 */
	uint64_t unplaced; /* lost events that the counters tell of, beyond one for each gap */
	bool is_damaged; /* whether records before the head are missing or make no sense */
	union ktracer_record lost; /* the latest block, if that is a gap */
	uint64_t frame; /* that of @page, or 0 */
	union ktracer_record page[DUMP_PAGE_RECORDS]; /* the latest that was read */
};

int dump_ring_open(struct dump_ring *ring, const struct ktracer_anchor_ring *place,
		   uint64_t *budget, struct stream *stream);
int dump_ring_read(struct dump_ring *ring, struct block *block);

#endif
