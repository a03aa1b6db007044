/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The events of a trace.dat. libtracecmd follows whatever lengths and offsets a file gives it, so
 * it runs in a child, which goes through the file once and then hands out events on request.
 */
#ifndef SOURCE_DAT_WORKER_H
#define SOURCE_DAT_WORKER_H

#include <sys/types.h>

#include "source/dat/header.h"

#define DAT_BUFFERS_MAX 32
#define DAT_LANES_MAX (2 * DAT_CPUS_MAX)
#define DAT_HEAD_SIZE 16

/**
 * struct dat_lane - the events of one CPU in one buffer; there is at least one
 * @buffer: 0 for the top buffer, and then its instances
 * @index: what libtracecmd calls the CPU
 * @cpu: its number
 * @events: how many can be read
 * @last: the latest time of any
 * @missed: the events that its pages count as lost
 * @uncounted: its pages that tell of a loss, but not how large
 * @is_damaged: whether more follows that cannot be read
 */
struct dat_lane {
	uint32_t buffer;
	uint32_t index;
	uint32_t cpu;
	uint64_t events;
	uint64_t last;
	uint64_t missed;
	uint64_t uncounted;
	bool is_damaged;
};

/**
 * struct dat_survey - what a file holds
 * @is_open: whether libtracecmd accepts it; if not, the rest is not known
 * @is_too_wide: whether it has more buffers or lanes than there is room for
 * @lane_count: how many of @lanes there are
 * @buffers: their names; that of the top one is empty
 * @lanes: by rising buffer
 * @occurs: by ID, whether it has such an event
 * @heads: by ID, the start of the first
 */
struct dat_survey {
	bool is_open;
	bool is_too_wide;
	uint32_t lane_count;
	char buffers[DAT_BUFFERS_MAX][DAT_NAME_SIZE];
	struct dat_lane lanes[DAT_LANES_MAX];
	bool occurs[DAT_IDS];
	char heads[DAT_IDS][DAT_HEAD_SIZE];
};

/**
 * struct dat_record - one event in a batch
 * @time: its time, below KTRACER_TIME_NS
 * @missed: the events lost just before it; -1 if some were, and nobody counted them
 * @size: its bytes, at least DAT_COMMON_SIZE
 * @data: the event. One that dat_is_printk() has its text after the common fields.
 */
struct dat_record {
	uint64_t time;
	int64_t missed;
	uint64_t size;
	char data[];
};

/**
 * struct dat_batch - some of a lane's events; all zero is an empty one
 * @data: records, each padded to 8 bytes; the owner frees it
 * @size: their bytes
 */
struct dat_batch {
	char *data;
	uint32_t size;
};

/**
 * struct dat_worker - all zero is one that has not been started
 * @path: the file
 * @child: the process, or 0
 * @socket: leads to it
 * @survey: what it found, in memory that the two share
 */
struct dat_worker {
	const char *path;
	pid_t child;
	int socket;
	struct dat_survey *survey;
};

int dat_worker_start(struct dat_worker *worker, const char *path, const struct dat_header *header,
		     struct error *error);
int dat_worker_fetch(struct dat_worker *worker, uint32_t lane, struct dat_batch *batch,
		     struct error *error);
void dat_worker_stop(struct dat_worker *worker);
bool dat_is_printk(const char *system, const char *name);

static inline size_t dat_record_size(const struct dat_record *record)
{
	return sizeof(*record) + ((record->size + 7) & ~7ULL);
}

#endif
