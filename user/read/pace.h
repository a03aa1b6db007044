/* SPDX-License-Identifier: GPL-2.0-only */
/* Showing events at the pace at which they happened, or at a multiple of it. */
#ifndef READ_PACE_H
#define READ_PACE_H

#include "base/output.h"

/**
 * struct pace - zero at first, but for @speed
 * @speed: recorded seconds for each real one; above zero
 * @has_started: whether the two times below are set
 * @first: the recorded time of the first event
 * @start: the real time at which that was shown
 */
struct pace {
	double speed;
	bool has_started;
	uint64_t first;
	uint64_t start;
};

uint64_t pace_delay(struct pace *pace, uint64_t time, uint64_t now);
void pace_wait(struct pace *pace, uint64_t time, struct output *out);

#endif
