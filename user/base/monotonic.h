/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BASE_MONOTONIC_H
#define BASE_MONOTONIC_H

#include <time.h>

#include "base/units.h"

/* The present, in ns of the clock that events are stamped by. */
static inline uint64_t monotonic_now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

#endif
