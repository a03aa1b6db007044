/* SPDX-License-Identifier: GPL-2.0-only */
/* Moving a capture's records and metadata into a .ktr file, and finishing that. */
#ifndef CAPTURE_RECORDER_H
#define CAPTURE_RECORDER_H

#include "capture/energy.h"
#include "capture/instance.h"
#include "capture/stacks/mappings.h"
#include "capture/task_list.h"
#include "cost/estimate.h"
#include "source/ktr/writer.h"

struct recorder {
	struct instance *instance;
	struct ktr_writer *writer;
	uint64_t calibrated; /* When the clock was last saved. */
};

int recorder_begin(struct recorder *recorder, struct error *error);
int recorder_drain(struct recorder *recorder, struct error *error);
int recorder_snapshot(struct recorder *recorder, struct error *error);
int recorder_end(struct recorder *recorder, int err, struct error *error);
int recorder_save_surroundings(const struct recorder *recorder, struct task_list *start,
			       const struct energy *energy, struct error *error);

struct recording_totals {
	struct ktr_totals file;
	struct cost_estimate cost;
};

int finish_recording(struct ktr_writer *writer, const struct mappings *mappings,
		     struct recording_totals *totals, struct error *error);

#endif
