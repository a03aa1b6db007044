/* SPDX-License-Identifier: GPL-2.0-only */
/* Turning a raw .ktr file into a packed, compressed and indexed one. */
#ifndef SOURCE_KTR_FINISH_H
#define SOURCE_KTR_FINISH_H

#include "source/ktr/metadata.h"
#include "source/source.h"

/**
 * struct ktr_stage - work on each event that needs to know what events mean
 * @start: called once the members below are set; they last until @end
 * @see: takes each CPU's events in order. It may rewrite one, by pointing @event at records of its
 *	own that have the same time.
 * @end: told how the pass has fared, even if @start was never called
 * @metadata: the raw file's
 * @status: likewise
 * @tep: its formats
 * @frames: the functions of programs, to which the stage may add
 */
struct ktr_stage {
	int (*start)(struct ktr_stage *stage, struct error *error);
	int (*see)(struct ktr_stage *stage, struct ktr_records *event);
	void (*end)(struct ktr_stage *stage, int err);
	const struct ktr_metadata *metadata;
	const struct status *status;
	struct tep_handle *tep;
	struct frame_table *frames;
};

int ktr_finish(int fd, const char *path, struct ktr_stage *stage, uint64_t *size,
	       struct error *error);

#endif
