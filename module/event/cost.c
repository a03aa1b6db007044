// SPDX-License-Identifier: GPL-2.0-only
/* Measuring what an event costs on this host, from which a reader estimates the tracer's share. */
#include <linux/ktime.h>
#include <linux/sizes.h>

#include "event/sink.h"

#define ROUNDS 8
#define EVENTS 256

static noinline void cost_write(struct ktracer_ring *ring)
{
	struct ktracer_claim claim;
	union ktracer_record *record;

	if (!ktracer_ring_try_claim(ring, sizeof(*record), &claim))
		claim = ktracer_ring_claim_slow(ring, sizeof(*record), 1);
	if (!claim.time)
		return;
	record = ktracer_ring_at(ring, claim.position);
	ktracer_frame(record, ktracer_context(), claim.time, sizeof(*record));
	record->payload[0] = claim.position;
	record->payload[1] = claim.position;
	ktracer_ring_commit(ring, claim.position, sizeof(*record));
}

/* The best round is the one that nothing interrupted. */
static u64 cost_time(struct ktracer_ring *ring)
{
	u64 best = U64_MAX, start;
	unsigned int round, i;

	for (round = 0; round < ROUNDS; round++) {
		preempt_disable();
		start = ktime_get_ns();
		for (i = 0; i < EVENTS; i++)
			cost_write(ring);
		best = min(best, ktime_get_ns() - start);
		preempt_enable();
	}
	return best;
}

/**
 * ktracer_cost_measure() - time the writing of one record, with the clock that is in use
 *
 * Context: Process context.
 * Return: Picoseconds, or 0 if there is no memory for a ring to try it on.
 */
u64 ktracer_cost_measure(void)
{
	struct ktracer_ring *ring = ktracer_ring_create(KTRACER_MODE_OVERWRITE, SZ_16K,
							NUMA_NO_NODE);
	u64 cost = 0;

	if (ring && !ktracer_ring_populate(ring, NUMA_NO_NODE)) {
		ktracer_ring_pause(ring, false);
		cost = cost_time(ring) * 1000 / EVENTS;
	}
	ktracer_ring_destroy(ring);
	return cost;
}
