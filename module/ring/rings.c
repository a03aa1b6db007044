// SPDX-License-Identifier: GPL-2.0-only
/* The rings of all CPUs, through hotplug. */
#include <linux/cpuhotplug.h>
#include <linux/topology.h>

#include "ring/rings.h"

static enum cpuhp_state hotplug_state;

static int rings_populate(struct ktracer_rings *rings, unsigned int cpu)
{
	struct ktracer_anchor_ring *directory = rings->directory.data;
	struct ktracer_ring *ring = ktracer_rings_of(rings, cpu);
	int err = ktracer_ring_populate(ring, cpu_to_node(cpu));

	directory[cpu].records = ring->buffer.area;
	return err;
}

/* A tracer must not keep a CPU from starting. Without storage, its events are counted as lost. */
static int rings_prepare_cpu(unsigned int cpu, struct hlist_node *node)
{
	if (rings_populate(container_of(node, struct ktracer_rings, hotplug), cpu))
		pr_warn("ktracer: CPU %u: no memory for its ring; its events will be lost\n", cpu);
	return 0;
}

static int rings_create(struct ktracer_rings *rings)
{
	struct ktracer_anchor_ring *directory = rings->directory.data;
	struct ktracer_ring *ring;
	unsigned int cpu;
	int err = 0;

	for_each_possible_cpu(cpu) {
		ring = ktracer_ring_create(rings->mode, rings->size, cpu_to_node(cpu));
		if (!ring)
			return -ENOMEM;
		*per_cpu_ptr(rings->ring, cpu) = ring;
		directory[cpu].state = __pa(ring);
	}

	/* Here a lack of memory can be refused. The callback covers any CPU that came since. */
	for_each_online_cpu(cpu)
		err = err ?: rings_populate(rings, cpu);
	return err ?: cpuhp_state_add_instance(hotplug_state, &rings->hotplug);
}

static void rings_free(struct ktracer_rings *rings)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		ktracer_ring_destroy(ktracer_rings_of(rings, cpu));
	free_percpu(rings->ring);
	ktracer_buffer_destroy(&rings->directory);
}

/**
 * ktracer_rings_init() - make a paused ring for each CPU
 * @rings: zeroed
 * @mode: of each ring
 * @size: bytes in each; a power of two, and at least a page
 *
 * Context: Process context.
 * Return: 0 or a negative errno.
 */
int ktracer_rings_init(struct ktracer_rings *rings, enum ktracer_mode mode, size_t size)
{
	int err;

	rings->mode = mode;
	rings->size = size;
	rings->ring = alloc_percpu(struct ktracer_ring *);
	if (!rings->ring)
		return -ENOMEM;

	err = ktracer_buffer_init(&rings->directory,
				  nr_cpu_ids * sizeof(struct ktracer_anchor_ring));
	err = err ?: rings_create(rings);
	if (err)
		rings_free(rings);
	return err;
}

/**
 * ktracer_rings_destroy() - free the rings
 * @rings: with no writer left
 *
 * Context: Process context.
 */
void ktracer_rings_destroy(struct ktracer_rings *rings)
{
	cpuhp_state_remove_instance_nocalls(hotplug_state, &rings->hotplug);
	rings_free(rings);
}

/**
 * ktracer_rings_pause() - stop or start taking events, on every CPU
 * @rings: the rings
 * @paused: whether to stop
 *
 * Context: Any context.
 */
void ktracer_rings_pause(struct ktracer_rings *rings, bool paused)
{
	unsigned long flags;
	unsigned int cpu;

	/* Too briefly for a task to go from a CPU that records to one that does not. */
	local_irq_save(flags);
	for_each_possible_cpu(cpu)
		ktracer_ring_pause(ktracer_rings_of(rings, cpu), paused);
	local_irq_restore(flags);
}

/**
 * ktracer_rings_fence() - keep most of what the rings hold from being overwritten, or no longer
 * @rings: in overwrite mode
 * @is_fenced: whether each may take only another quarter of its size
 *
 * Context: Any context.
 */
void ktracer_rings_fence(struct ktracer_rings *rings, bool is_fenced)
{
	struct ktracer_ring *ring;
	unsigned int cpu;
	u64 position;

	for_each_possible_cpu(cpu) {
		ring = ktracer_rings_of(rings, cpu);
		/* Until the ring is full, nothing is overwritten. */
		position = max_t(u64, ktracer_ring_reserved(ring) + rings->size / 4, rings->size);
		ktracer_ring_fence(ring, is_fenced ? position : U64_MAX);
	}
}

int ktracer_rings_register(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN, "ktracer/rings:prepare",
					    rings_prepare_cpu, NULL);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void ktracer_rings_unregister(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
