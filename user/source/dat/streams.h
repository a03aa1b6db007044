/* SPDX-License-Identifier: GPL-2.0-only */
/* A trace.dat's buffers as one stream for each CPU, in order of time and with its losses. */
#ifndef SOURCE_DAT_STREAMS_H
#define SOURCE_DAT_STREAMS_H

#include "source/dat/twins.h"

/* A place in a lane. */
struct dat_reader {
	const struct dat_lane *lane;
	struct dat_batch batch; /* some of its events */
	size_t at; /* the offset there of the next one */
	uint64_t overrun; /* the events that the kernel says it overwrote; 0 if unknown */
	bool has_begun; /* whether any event has been taken */
	/* Whether the loss before the next event, or at the end, has been given. */
	bool is_loss_told;
	struct dat_reader *next; /* another lane of the same CPU, or NULL */
};

/* One stream. */
struct dat_cpu {
	struct dat_reader *readers; /* its lanes, or NULL */
	struct dat_twins *twins; /* its latest events; NULL if none can repeat another */
	char *copy; /* its latest event, if that was rewritten */
	bool is_in_gap; /* whether an export of ours has said that a gap is open */
};

/* All zero is none. */
struct dat_streams {
	struct source *source;
	struct dat_worker *worker; /* gives its events */
	struct dat_types *types;
	struct dat_reader *readers; /* one for each lane */
	struct dat_cpu *cpus; /* one for each of the source's streams */
	uint64_t overrun; /* the events that the kernel says it overwrote, in all */
	bool has_uncounted; /* whether that is more than the losses in the streams add up to */
	uint64_t unplaced; /* those that it dropped without leaving a mark */
};

int dat_streams_start(struct dat_streams *streams, struct dat_header *header, struct error *error);
int dat_streams_read(struct dat_streams *streams, size_t stream, struct block *block,
		     struct error *error);
void dat_streams_release(struct dat_streams *streams);

#endif
