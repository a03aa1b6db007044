/* SPDX-License-Identifier: GPL-2.0-only */
/* Which table of descriptors each task uses, and when the trace is complete enough to tell. */
#ifndef TIMELINE_FD_DESCRIPTORS_H
#define TIMELINE_FD_DESCRIPTORS_H

#include "timeline/event.h"

struct descriptors {
	struct task_table *tasks;
	uint64_t complete_from; /* the time from which every syscall is recorded, or UINT64_MAX */
	uint64_t complete_until; /* the time from which that is no longer so, or UINT64_MAX */
	uint64_t last_gap; /* the sequence of the last event before which others may be missing */
	size_t slots_used; /* the count of slots in all tables */
	/* The task of the last event, if that began a call that acts on descriptors. */
	struct task *entering;
};

void descriptors_init(struct descriptors *state, struct task_table *tasks,
		      const struct status *status);
int descriptors_apply(struct descriptors *state, struct event *event, uint64_t last_gap);
void descriptors_settle(struct descriptors *state);

#endif
