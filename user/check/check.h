/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether a timeline is consistent and complete. Nothing is concluded across a gap. */
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include "timeline/timeline.h"

/* Of losses, and of inconsistencies, only so many are described. All are counted. */
#define FINDINGS_KEPT 50

enum finding_kind {
	FINDING_LOSS,
	FINDING_TIME,
	FINDING_SWITCH,
	FINDING_TWO_CPUS,
	FINDING_PAIR,
	FINDING_COUNT,
};

/* One loss or inconsistency. */
struct finding {
	enum finding_kind kind; /* which */
	uint64_t time; /* when */
	uint32_t cpu; /* where */
	char text[160]; /* what; may quote untrusted bytes */
};

/* All zero is none. */
struct findings {
	uint64_t gaps; /* places where events were lost */
	uint64_t inconsistencies; /* all other findings */
	size_t count; /* those in @kept */
	struct finding kept[2 * FINDINGS_KEPT]; /* the first of each sort, by rising time */
};

const char *finding_kind_name(enum finding_kind kind);

/* The outcome. */
struct check {
	struct findings findings; /* what is wrong */
	uint64_t switches; /* switches that were compared with the one before */
	uint64_t pairs; /* exits that were matched with their entries */
	/* Syscalls that failed without an entry, as those do that seccomp refuses. */
	uint64_t refused;
};

int check_timeline(struct check *check, struct timeline *timeline, const struct source *source,
		   struct error *error);

#endif
