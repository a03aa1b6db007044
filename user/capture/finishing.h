/* SPDX-License-Identifier: GPL-2.0-only */
/* What is worked out from a whole recording as its file is finished: checkpoints, and the cost. */
#ifndef CAPTURE_FINISHING_H
#define CAPTURE_FINISHING_H

#include "cost/estimate.h"
#include "source/ktr/writer.h"

struct recording_totals {
	struct ktr_totals file;
	struct cost_estimate cost;
};

int finish_recording(struct ktr_writer *writer, struct recording_totals *totals,
		     struct error *error);

#endif
