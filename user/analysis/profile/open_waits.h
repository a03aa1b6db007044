/* SPDX-License-Identifier: GPL-2.0-only */
/* The tasks that were still blocked when a recording ended, and for how long they had been. */
#ifndef ANALYSIS_PROFILE_OPEN_WAITS_H
#define ANALYSIS_PROFILE_OPEN_WAITS_H

#include "analysis/pass.h"
#include "timeline/proc_tasks.h"

/**
 * struct open_wait - one such task
 * @task: as it was at the end
 * @duration: the least that it had waited; 0 if nothing proves any
 * @is_whole: whether it never ran during the recording
 */
struct open_wait {
	const struct proc_task *task;
	uint64_t duration;
	bool is_whole;
};

struct task_sighting;

/**
 * struct open_waits - those of one recording
 * @start: its tasks before it began
 * @end: those after it
 * @sightings: for each of the latter, its latest event
 * @gap_time: the time of the latest event at which any were missing, or 0
 * @waits: the targets that pass the filters; the uninterruptible first, and then the longest
 * @count: how many
 * @idle_count: the kernel threads that only wait for work, which are not among them
 */
struct open_waits {
	struct proc_tasks start;
	struct proc_tasks end;
	struct task_sighting *sightings;
	uint64_t gap_time;
	struct open_wait *waits;
	size_t count;
	size_t idle_count;
};

int open_waits_init(struct open_waits *open, const struct source *source);
void open_waits_see(struct open_waits *open, const struct pass *pass, const struct event *event);
void open_waits_finish(struct open_waits *open, const struct pass *pass);
void open_waits_release(struct open_waits *open);

#endif
