/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * Raw times, and the calibration that turns them into CLOCK_MONOTONIC.
 *
 * A raw time with KTRACER_TIME_NS set is nanoseconds of CLOCK_MONOTONIC in its other bits. Any
 * other is a reading of the cycle counter. One ring can hold both, if the clocksource changed.
 *
 * Between two calibration points, interpolate. Before the first or after the last, extrapolate
 * with that point's rate.
 */
#ifndef _UAPI_KTRACER_CLOCK_H
#define _UAPI_KTRACER_CLOCK_H

#include <linux/types.h>

#define KTRACER_TIME_NS (1ULL << 63)

/**
 * struct ktracer_clock_point - both clocks at one moment
 * @cycles: the cycle counter; rises from each point to the next
 * @ns: CLOCK_MONOTONIC
 * @mult: with @shift, the rate from then on: ns = cycles * mult >> shift
 * @shift: see @mult
 */
struct ktracer_clock_point {
	__u64 cycles;
	__u64 ns;
	__u32 mult;
	__u32 shift;
};

#endif
