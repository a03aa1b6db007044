/* SPDX-License-Identifier: GPL-2.0-only */
/* One CPU's ring in a dump. Its writers may have stopped at any instruction. */
#ifndef SOURCE_DUMP_RING_H
#define SOURCE_DUMP_RING_H

#include <ktracer/record.h>
#include <ktracer/ring.h>

#include "source/dump/memory.h"
#include "source/source.h"

#define DUMP_PAGE_RECORDS (DUMP_PAGE / KTRACER_RECORD_SIZE)

/**
 * struct dump_ring - a ring being read
 * @memory: the dump
 * @source: has the formats and the clock
 * @state: its counters, with no flag in the reserve
 * @size: its bytes
 * @frames: its pages, as far as it has been written
 * @position: of the next record to give
 * @checked: the position up to which records are known to be of whole events
 * @time: the raw time of the latest event that was checked, or 0
 * @unplaced: lost events that the counters tell of, beyond one for each gap
 * @is_damaged: whether records before the head are missing or make no sense
 * @lost: the latest block, if that is a gap
 * @frame: that of @page, or 0
 * @page: the latest that was read
 */
struct dump_ring {
	const struct dump_memory *memory;
	const struct source *source;
	struct ktracer_ring_state state;
	uint64_t size;
	uint64_t *frames;
	uint64_t position;
	uint64_t checked;
	uint64_t time;
	uint64_t unplaced;
	bool is_damaged;
	union ktracer_record lost;
	uint64_t frame;
	union ktracer_record page[DUMP_PAGE_RECORDS];
};

int dump_ring_open(struct dump_ring *ring, const struct ktracer_anchor_ring *place,
		   uint64_t *budget, struct stream *stream);
int dump_ring_read(struct dump_ring *ring, struct block *block);

#endif
