/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_RING_SNAPSHOT_H
#define KTRACER_RING_SNAPSHOT_H

#include "ring/ring.h"

void ktracer_ring_read_state(const struct ktracer_ring *ring, struct ktracer_ring_state *state);
void ktracer_ring_snapshot(const struct ktracer_ring *ring, struct ktracer_snapshot *snapshot,
			   size_t room);

#endif
