/* SPDX-License-Identifier: GPL-2.0-only */
/* Turning a raw .ktr file into a packed, compressed and indexed one. */
#ifndef SOURCE_KTR_FINISH_H
#define SOURCE_KTR_FINISH_H

#include "source/ktr/metadata.h"
#include "source/ktr/symbols.h"
#include "source/source.h"

/* Work on each event that needs to know what events mean. */
struct ktr_stage {
	/* Called once the members below are set; they last until @end. */
	int (*start)(struct ktr_stage *stage, struct error *error);
	void (*see)(struct ktr_stage *stage, const struct ktr_records *event);
	/* Told how the pass has fared, even if @start was never called. */
	void (*end)(struct ktr_stage *stage, int err);
	const struct ktr_metadata *metadata; /* the raw file's */
	const struct status *status; /* likewise */
	struct tep_handle *tep; /* its formats */
};

int ktr_finish(int fd, const char *path, struct ktr_symbols *symbols, struct ktr_stage *stage,
	       uint64_t *size, struct error *error);

#endif
