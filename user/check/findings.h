/* SPDX-License-Identifier: GPL-2.0-only */
/* What a check of a timeline finds wrong with it. */
#ifndef CHECK_FINDINGS_H
#define CHECK_FINDINGS_H

#include "timeline/event.h"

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

__printf(4, 5) const
	struct finding *finding_describe(struct finding *finding, enum finding_kind kind,
					 const struct event *event, const char *format, ...);
const char *finding_kind_name(enum finding_kind kind);
void findings_add(struct findings *findings, const struct finding *finding);

#define findings_report(findings, kind, event, ...) \
	findings_add(findings, finding_describe(&(struct finding){}, kind, event, __VA_ARGS__))

#endif
