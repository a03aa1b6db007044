/* SPDX-License-Identifier: GPL-2.0-only */
/* A trace.dat's buffers as one stream for each CPU, in order of time and with its losses. */
#ifndef SOURCE_DAT_STREAMS_H
#define SOURCE_DAT_STREAMS_H

#include "source/dat/twins.h"

/**
 * struct dat_reader - a place in a lane
 * @lane: the lane
 * @batch: some of its events
 * @at: the offset there of the next one
 * @overrun: the events that the kernel says it overwrote; 0 if unknown
 * @has_begun: whether any event has been taken
 * @is_loss_told: whether the loss before the next event, or at the end, has been given
 * @next: another lane of the same CPU, or NULL
 */
struct dat_reader {
	const struct dat_lane *lane;
	struct dat_batch batch;
	size_t at;
	uint64_t overrun;
	bool has_begun;
	bool is_loss_told;
	struct dat_reader *next;
};

/**
 * struct dat_cpu - one stream
 * @readers: its lanes, or NULL
 * @twins: its latest events; NULL if none can repeat another
 * @copy: its latest event, if that was rewritten
 * @is_in_gap: whether an export of ours has said that a gap is open
 */
struct dat_cpu {
	struct dat_reader *readers;
	struct dat_twins *twins;
	char *copy;
	bool is_in_gap;
};

/**
 * struct dat_streams - all zero is none
 * @source: the recording
 * @worker: gives its events
 * @types: their types
 * @readers: one for each lane
 * @cpus: one for each of the source's streams
 * @overrun: the events that the kernel says it overwrote, in all
 * @has_uncounted: whether that is more than the losses in the streams add up to
 * @unplaced: those that it dropped without leaving a mark
 */
struct dat_streams {
	struct source *source;
	struct dat_worker *worker;
	struct dat_types *types;
	struct dat_reader *readers;
	struct dat_cpu *cpus;
	uint64_t overrun;
	bool has_uncounted;
	uint64_t unplaced;
};

int dat_streams_start(struct dat_streams *streams, struct dat_header *header, struct error *error);
int dat_streams_read(struct dat_streams *streams, size_t stream, struct block *block,
		     struct error *error);
void dat_streams_release(struct dat_streams *streams);

#endif
