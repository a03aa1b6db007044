/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An estimate of the CPU time that tracing took: each event at a price for its kind, in multiples
 * of the time that the module measured for writing one record on the traced machine.
 *
 *	cost_init()
 *	cost_add_event()	for each event
 *	cost_add_cpu()		for each stream
 *	cost_estimate()
 *	cost_release()
 */
#ifndef COST_ESTIMATE_H
#define COST_ESTIMATE_H

#include <ktracer/record.h>

#include "base/output.h"
#include "event/type.h"
#include "source/source.h"

#define COST_WARNING_SHARE 0.05
#define COST_ITEMS_MAX 8

/**
 * struct cost_item - a part of the event list
 * @name: as the user would write it; untrusted bytes
 * @share: what it took, of the time of all CPUs
 */
struct cost_item {
	char name[96];
	double share;
};

/**
 * struct cost_estimate - all zero if the recording does not tell enough
 * @is_known: whether it does
 * @hooks_ns: the time spent making events
 * @reader_ns: the time spent moving them to a file meanwhile
 * @share: their sum, as a part of the time of all CPUs
 * @busiest_share: the same for the CPU with the most events
 * @omits_others: whether there was a target, so that hooks also ran for tasks that left no event
 * @drop: above COST_WARNING_SHARE, the dearest items, as many as it takes to come below it
 * @drop_count: how many
 */
struct cost_estimate {
	bool is_known;
	uint64_t hooks_ns;
	uint64_t reader_ns;
	double share;
	double busiest_share;
	bool omits_others;
	struct cost_item drop[COST_ITEMS_MAX];
	size_t drop_count;
};

/**
 * struct cost_tally - the events of one type
 * @events: how many
 * @extensions: their records, but for the first of each
 */
struct cost_tally {
	uint64_t events;
	uint64_t extensions;
};

/**
 * struct cost - the counts behind an estimate
 * @status: the recording's status
 * @types: its types
 * @tallies: one for each of those
 * @written: the events that all CPUs made, kept or not
 * @most_written: the most that one did
 * @cpus: the CPUs that were online, or made any
 * @end: when the last of them was cut off, in ns
 */
struct cost {
	const struct status *status;
	const struct type_table *types;
	struct cost_tally *tallies;
	double written;
	uint64_t most_written;
	size_t cpus;
	uint64_t end;
};

int cost_init(struct cost *cost, const struct status *status, const struct type_table *types);
void cost_add_cpu(struct cost *cost, const struct stream *stream);
int cost_estimate(const struct cost *cost, struct cost_estimate *estimate);
void cost_release(struct cost *cost);

/* @size is that of the event as a timeline gives it. */
static inline void cost_add_event(struct cost *cost, const struct event_type *type, size_t size)
{
	struct cost_tally *tally = &cost->tallies[type->index];

	size += type->has_time ? 0 : sizeof(uint64_t);
	tally->events++;
	if (size > KTRACER_RECORD_SIZE)
		tally->extensions += (size - KTRACER_RECORD_SIZE - 1) / KTRACER_EXTENSION_PAYLOAD +
				     1;
}

struct cost_summary {
	char text[160];
};

struct cost_summary cost_summarize(const struct cost_estimate *estimate);
void cost_write_json(struct output *out, const struct cost_estimate *estimate);

#endif
