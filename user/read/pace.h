/* SPDX-License-Identifier: GPL-2.0-only */
/* Showing events at the pace at which they happened, or at a multiple of it. */
#ifndef READ_PACE_H
#define READ_PACE_H

#include "base/output.h"

/* Zero at first, but for @speed. */
struct pace {
	double speed; /* recorded seconds for each real one; above zero */
	bool has_started; /* whether the two times below are set */
	uint64_t first; /* the recorded time of the first event */
	uint64_t start; /* the real time at which that was shown */
};

uint64_t pace_delay(struct pace *pace, uint64_t time, uint64_t now);
void pace_wait(struct pace *pace, uint64_t time, struct output *out);

#endif
