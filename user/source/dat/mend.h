/* SPDX-License-Identifier: GPL-2.0-only */
/* A copy of a trace.dat that is cut among its events, whose tables list only its whole pages. */
#ifndef SOURCE_DAT_MEND_H
#define SOURCE_DAT_MEND_H

#include "source/dat/worker.h"

/* All zero is none. */
struct dat_mended {
	FILE *file; /* nameless */
	char path[32];
	uint64_t size; /* that of the original */
	struct dat_lane *cut; /* the buffers of CPUs whose later events are missing */
	size_t cut_count;
};

int dat_mend(struct dat_mended *mended, const struct dat_header *header, const char *path,
	     struct error *error);
void dat_mended_mark(const struct dat_mended *mended, struct dat_survey *survey);
void dat_mended_release(struct dat_mended *mended);

#endif
