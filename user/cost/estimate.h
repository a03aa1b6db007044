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

struct cost_item {
	char name[96]; /* An item of the event list, as the user would write it; untrusted bytes. */
	double share; /* Of the time of all CPUs. */
};

/* All zero if the recording does not tell enough. */
struct cost_estimate {
	bool is_known;
	uint64_t hooks_ns; /* Spent making events. */
	uint64_t reader_ns; /* Spent moving them to a file meanwhile. */
	double share; /* Their sum, as a part of the time of all CPUs. */
	double busiest_share; /* The same for the CPU with the most events. */
	bool omits_others; /* There was a target, so hooks also ran for tasks that left no event. */
	struct cost_item drop[COST_ITEMS_MAX]; /* The dearest, enough to end the warning. */
	size_t drop_count;
};

struct cost_tally {
	uint64_t events;
	uint64_t extensions; /* Their records, but for the first of each. */
};

/* The counts behind an estimate. The status and the types must outlive them. */
struct cost {
	const struct status *status;
	const struct type_table *types;
	struct cost_tally *tallies; /* One for each type. */
	double written; /* The events that all CPUs made, kept or not. */
	uint64_t most_written; /* The most that one CPU made. */
	size_t cpus; /* Those that were online, or made any event. */
	uint64_t end; /* When the last of them was cut off, in ns. */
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
void cost_warn(const struct cost_estimate *estimate, note_fn *note);
void cost_write_json(struct output *out, const struct cost_estimate *estimate);

#endif
