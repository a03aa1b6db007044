/* SPDX-License-Identifier: GPL-2.0-only */
/* One CPU that writes to a small ring with the module's own code, and the readers of that ring. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "kernel.h"
#include "ring/snapshot.h"
#include "search.h"

#define RECORD KTRACER_RECORD_SIZE
#define RING_RECORDS_MOST 16
#define LOG_RECORDS 128
#define TYPE_EVENT 1

/* What another CPU can see. */
struct memory {
	struct ktracer_ring ring;
	union ktracer_record records[RING_RECORDS_MOST];
};

/**
 * struct tally - what a walk through published events has found
 * @position: how far it has come
 * @time: of the last event
 * @events: whole events
 * @lost: events that lost events stand for
 * @quarters: events that end in another quarter of the ring than they start in
 */
struct tally {
	u64 position;
	u64 time;
	u64 events;
	u64 lost;
	u64 quarters;
};

/**
 * struct log - every record as it was when the head passed it
 * @records: by position
 * @before: at the start of each event and at the head, the events and losses until there
 */
struct log {
	union ktracer_record records[LOG_RECORDS];
	u64 before[LOG_RECORDS];
};

/**
 * struct bounds - how much happens in a run
 * @mode: the ring's
 * @records: its size
 * @long_event: the records of a long event; a short one has one
 * @events: written one after the other, at the outermost level
 * @interrupts: further writers, each of which may come at any step of any other
 * @moves: how often, at any step, a stream's reader frees records, or a fence is set or lifted
 * @has_snapshots: a snapshot is taken during each run, in every possible way
 */
struct bounds {
	enum ktracer_mode mode;
	unsigned int records;
	unsigned int long_event;
	unsigned int events;
	unsigned int interrupts;
	unsigned int moves;
	bool has_snapshots;
};

/* How often the search came to the rare cases. */
struct coverage {
	u64 deepest;
	u64 losses;
	u64 wraps;
	u64 snapshots;
	u64 overtaken;
};

extern struct memory memory;
extern struct log published;
extern struct coverage coverage;

void model_fail(const char *what) __attribute__((noreturn));

#define require(condition, what) ((condition) ? (void)0 : model_fail(what))

void cpu_explore(const struct bounds *bounds);

void events_fill(struct ktracer_claim claim, unsigned int records, bool has_steps);
void events_read(struct tally *tally);

void snapshots_forget(void);
u64 snapshots_remember(void);
bool snapshots_load(void *value, const void *shared, size_t size);
void snapshots_explore(u64 head);

#endif
