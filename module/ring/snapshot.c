// SPDX-License-Identifier: GPL-2.0-only
/* Reading a ring while its writers go on. */
#include <linux/jiffies.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/timekeeping.h>

#include "ring/snapshot.h"

/**
 * ktracer_ring_read_state() - read a ring's counters as they stand between two events
 * @ring: any CPU's ring
 * @state: the result
 *
 * If the CPU stays inside an event for a second, it has hung. Then the events that it is writing
 * are counted, although they lie beyond the head.
 *
 * Context: Process context.
 */
void ktracer_ring_read_state(const struct ktracer_ring *ring, struct ktracer_ring_state *state)
{
	unsigned long deadline = jiffies + HZ;

	for (;;) {
		state->head = local64_read(&ring->head);
		/* (D), pairs with (C) in ktracer_ring_commit(). */
		smp_rmb();
		state->events = local64_read(&ring->events);
		state->pending = local64_read(&ring->pending);
		/* (B), pairs with (A) in the claims. */
		smp_rmb();
		state->reserve = ktracer_ring_reserved(ring);
		if (state->reserve == state->head || time_after(jiffies, deadline))
			return;
		cpu_relax();
		cond_resched();
	}
}

/*
 * Copies the records from @start to @head, the oldest first because those go first. Where writers
 * have caught up with a block, the copy starts again from what they have left.
 */
static size_t snapshot_copy(const struct ktracer_ring *ring, void *copy, u64 start, u64 head)
{
	u64 position = start, block, reserved;

	while (position < head) {
		block = min_t(u64, head - position, SZ_4K);
		/* The check below finds out whether this raced with a writer. */
		data_race(memcpy(copy + (position - start), ktracer_ring_at(ring, position),
				 block));
		/* (B), pairs with (A) in the claims. */
		smp_rmb();
		reserved = ktracer_ring_reserved(ring);
		if (reserved > position + ktracer_ring_size(ring)) {
			/* Start a little ahead of them, or they would catch up again at once. */
			start = reserved - ktracer_ring_size(ring) + 8 * KTRACER_RECORD_SIZE;
			position = start;
		} else {
			position += block;
		}
		cond_resched();
	}
	return position - start;
}

static u64 snapshot_count(const union ktracer_record *records, size_t count)
{
	u64 events = 0;
	size_t i;

	for (i = 0; i < count; i++) {
		if (records[i].header.type == KTRACER_TYPE_LOST)
			events += ((const struct ktracer_lost *)&records[i])->count;
		else if (records[i].header.type != KTRACER_TYPE_EXTENSION)
			events++;
	}
	return events;
}

/**
 * ktracer_ring_snapshot() - copy a ring's newest whole events, and count the others
 * @ring: any CPU's ring
 * @snapshot: the header, but for its cpu and instance; the records follow it
 * @room: bytes after the header; a multiple of the record size
 *
 * Context: Process context.
 */
void ktracer_ring_snapshot(const struct ktracer_ring *ring, struct ktracer_snapshot *snapshot,
			   size_t room)
{
	union ktracer_record *records = (void *)(snapshot + 1);
	struct ktracer_ring_state state;
	size_t count, orphans = 0;

	snapshot->time = ktime_get_ns();
	ktracer_ring_read_state(ring, &state);
	room = min3((u64)room, ktracer_ring_size(ring), state.head);
	count = snapshot_copy(ring, records, state.head - room, state.head) / sizeof(*records);

	while (orphans < count && records[orphans].header.type == KTRACER_TYPE_EXTENSION)
		orphans++;
	count -= orphans;
	if (orphans)
		memmove(records, records + orphans, count * sizeof(*records));

	snapshot->magic = KTRACER_SNAPSHOT_MAGIC;
	snapshot->abi = KTRACER_ABI;
	snapshot->size = count * sizeof(*records);
	snapshot->written = state.events + state.pending;
	snapshot->overwritten = state.events - snapshot_count(records, count);
	snapshot->pending = state.pending;
}

struct ktracer_moment ktracer_moment_now(void)
{
	u64 ns = ktime_get_ns();

	return (struct ktracer_moment){ ns, ktracer_clock_read() };
}

/* Makes a snapshot what it would have been at an earlier moment, but for what was overwritten. */
void ktracer_snapshot_cut(struct ktracer_snapshot *snapshot, struct ktracer_moment moment)
{
	const union ktracer_record *records = (void *)(snapshot + 1);
	size_t count = snapshot->size / sizeof(*records), kept = count, i;
	const struct ktracer_lost *first;

	for (i = count; i--;) {
		if (records[i].header.type == KTRACER_TYPE_EXTENSION)
			continue;
		/* A time by the other clock cannot be compared, and stays. */
		if ((records[i].header.time ^ moment.raw) & KTRACER_TIME_NS ||
		    records[i].header.time <= moment.raw)
			break;
		kept = i;
	}
	snapshot->time = moment.ns;
	if (kept == count)
		return;
	snapshot->written -= snapshot->pending + snapshot_count(records + kept, count - kept);
	/* A loss is noted where it ends, so this one may have begun before the moment. */
	first = (const void *)&records[kept];
	snapshot->pending = 0;
	if (first->header.type == KTRACER_TYPE_LOST && first->cause == KTRACER_LOST_FULL)
		snapshot->pending = first->count;
	snapshot->written += snapshot->pending;
	snapshot->size = kept * sizeof(*records);
}
