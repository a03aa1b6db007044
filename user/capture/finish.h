/* SPDX-License-Identifier: GPL-2.0-only */
/* Finishing a recording: its user stacks are unwound, and what its events cost is added up. */
#ifndef CAPTURE_FINISH_H
#define CAPTURE_FINISH_H

#include "capture/stacks/mappings.h"
#include "cost/estimate.h"
#include "source/ktr/writer.h"

struct recording_totals {
	struct ktr_totals file;
	struct cost_estimate cost;
};

int finish_recording(struct ktr_writer *writer, const struct mappings *mappings,
		     struct recording_totals *totals, struct error *error);

#endif
