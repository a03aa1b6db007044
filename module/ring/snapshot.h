/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_RING_SNAPSHOT_H
#define KTRACER_RING_SNAPSHOT_H

#include "ring/ring.h"

/* One moment, by CLOCK_MONOTONIC and as a raw time. */
struct ktracer_moment {
	u64 ns;
	u64 raw;
};

void ktracer_ring_read_state(const struct ktracer_ring *ring, struct ktracer_ring_state *state);
void ktracer_ring_snapshot(const struct ktracer_ring *ring, struct ktracer_snapshot *snapshot,
			   size_t room);
struct ktracer_moment ktracer_moment_now(void);
void ktracer_snapshot_cut(struct ktracer_snapshot *snapshot, struct ktracer_moment moment);

#endif
