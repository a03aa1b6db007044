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

/**
 * struct finding - one loss or inconsistency
 * @kind: which
 * @time: when
 * @cpu: where
 * @text: what; may quote untrusted bytes
 */
struct finding {
	enum finding_kind kind;
	uint64_t time;
	uint32_t cpu;
	char text[160];
};

/**
 * struct findings - all zero is none
 * @gaps: places where events were lost
 * @inconsistencies: all other findings
 * @count: those in @kept
 * @kept: the first of each sort, by rising time
 */
struct findings {
	uint64_t gaps;
	uint64_t inconsistencies;
	size_t count;
	struct finding kept[2 * FINDINGS_KEPT];
};

const char *finding_kind_name(enum finding_kind kind);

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
