/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether a timeline is consistent and complete. Nothing is concluded across a gap. */
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include "check/findings.h"
#include "timeline/timeline.h"

/**
 * struct check - the outcome
 * @findings: what is wrong
 * @switches: switches that were compared with the one before
 * @pairs: exits that were matched with their entries
 * @refused: syscalls that failed without an entry, as those do that seccomp refuses
 */
struct check {
	struct findings findings;
	uint64_t switches;
	uint64_t pairs;
	uint64_t refused;
};

int check_timeline(struct check *check, struct timeline *timeline, const struct source *source,
		   struct error *error);

#endif
