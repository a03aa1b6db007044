/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_RING_RINGS_H
#define KTRACER_RING_RINGS_H

#include <linux/percpu.h>

#include "ring/ring.h"

/**
 * struct ktracer_rings - a ring for each possible CPU
 * @ring: the rings; each gets its storage before its CPU first runs, and keeps it
 * @size: bytes in each
 * @mode: of each
 * @directory: a struct ktracer_anchor_ring for each CPU number
 * @hotplug: our place among those told of a new CPU
 */
struct ktracer_rings {
	struct ktracer_ring *__percpu *ring;
	size_t size;
	enum ktracer_mode mode;
	struct ktracer_buffer directory;
	struct hlist_node hotplug;
};

int ktracer_rings_register(void);
void ktracer_rings_unregister(void);
int ktracer_rings_init(struct ktracer_rings *rings, enum ktracer_mode mode, size_t size);
void ktracer_rings_destroy(struct ktracer_rings *rings);
void ktracer_rings_pause(struct ktracer_rings *rings, bool paused);
void ktracer_rings_fence(struct ktracer_rings *rings, bool is_fenced);

static inline struct ktracer_ring *ktracer_rings_of(const struct ktracer_rings *rings,
						    unsigned int cpu)
{
	return *per_cpu_ptr(rings->ring, cpu);
}

/* This CPU's ring. Preemption must be disabled. */
static __always_inline struct ktracer_ring *ktracer_rings_local(const struct ktracer_rings *rings)
{
	return raw_cpu_read(*rings->ring);
}

#endif
