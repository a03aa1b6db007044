/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_RING_CLOCK_H
#define KTRACER_RING_CLOCK_H

#include <ktracer/anchor.h>
#include <ktracer/clock.h>

#include "compat/arch.h"

#define KTRACER_CLOCK_POINTS 1024

extern bool ktracer_clock_on_cycles;

int ktracer_clock_init(void);
void ktracer_clock_exit(void);
void ktracer_clock_get(void);
void ktracer_clock_put(void);
void ktracer_clock_distrust_cycles(bool distrust);
void ktracer_clock_hold(bool is_held);
u64 ktracer_clock_read_ns(void);
size_t ktracer_clock_copy(struct ktracer_clock_point *copy);
u64 ktracer_clock_error(void);
struct ktracer_area ktracer_clock_area(void);

static __always_inline bool ktracer_clock_uses_cycles(void)
{
	return likely(READ_ONCE(ktracer_clock_on_cycles));
}

/* The raw time; 0 to a hook that the tracer itself has hit while reading the clock. */
static __always_inline u64 ktracer_clock_read(void)
{
	return ktracer_clock_uses_cycles() ? ktracer_arch_cycles() : ktracer_clock_read_ns();
}

/* Roughly the ns between two raw times; U64_MAX if the clock changed between them. */
static __always_inline u64 ktracer_clock_elapsed(u64 from, u64 to)
{
	if (unlikely((from ^ to) & KTRACER_TIME_NS))
		return U64_MAX;
	if (unlikely(to < from))
		return 0;
	return to & KTRACER_TIME_NS ? to - from : ktracer_arch_cycles_to_ns(to - from);
}

#endif
