/* SPDX-License-Identifier: GPL-2.0-only */
/* Moving a capture's records and metadata into a .ktr file. */
#ifndef CAPTURE_RECORDER_H
#define CAPTURE_RECORDER_H

#include "capture/energy.h"
#include "capture/instance.h"
#include "capture/stacks/watch.h"
#include "capture/task_list.h"
#include "capture/symbolizer.h"

/* Zero at first, but for the first five members. */
struct recorder {
	struct instance *instance;
	struct watch *watch;
	struct ktr_writer *writer;
	note_fn *note;
	int usual_nice; /* What the reader ran at before it raised its priority. */
	struct tep_handle *tep;
	struct symbolizer *symbolizer;
	char *points; /* The latest calibration. */
	size_t points_size;
	uint64_t calibrated; /* When the clock was last saved. */
	uint64_t saved_cycles; /* Those of the last point that was. */
	uint64_t module_changes;
	bool has_told_of_symbols;
};

int recorder_begin(struct recorder *recorder, struct error *error);
int recorder_drain(struct recorder *recorder, struct error *error);
int recorder_snapshot(struct recorder *recorder, bool rearms, struct error *error);
int recorder_end(struct recorder *recorder, int err, struct error *error);
int recorder_save_surroundings(const struct recorder *recorder, struct task_list *start,
			       const struct energy *energy, struct error *error);
void recorder_release(struct recorder *recorder);

#endif
