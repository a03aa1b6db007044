/* SPDX-License-Identifier: GPL-2.0-only */
/* What each event does to the tasks, and what the events before it tell about it. */
#ifndef TIMELINE_TRACKER_H
#define TIMELINE_TRACKER_H

#include "timeline/descriptors.h"

/**
 * struct tracked_cpu - the state of one stream
 * @idle: its idle task
 * @last_break: the sequence of its last switch or gap
 * @is_in_gap: whether its events are missing now
 */
struct tracked_cpu {
	struct task idle;
	uint64_t last_break;
	bool is_in_gap;
};

/**
 * struct tracker - all zero is an empty one
 * @source: the recording
 * @clock: its clock
 * @tasks: its tasks
 * @cpus: one for each of its streams
 * @open_gaps: how many of those are in a gap
 * @last_gap: the sequence of the last event that ended a gap or changed what is recorded
 * @switches_since: the sequence from which switches are known to be recorded, or UINT64_MAX
 * @descriptors: what the descriptors of the tasks refer to
 * @signatures: by ABI and number, for the syscalls met so far
 * @socket_calls: likewise, by socketcall()'s first argument
 */
struct tracker {
	const struct source *source;
	struct clock *clock;
	struct task_table tasks;
	struct tracked_cpu *cpus;
	size_t open_gaps;
	uint64_t last_gap;
	uint64_t switches_since;
	struct descriptors descriptors;
	const struct signature *signatures[SYSCALL_ABIS][SYSCALL_NUMBERS];
	const struct signature *socket_calls[SOCKET_CALLS];
};

int tracker_init(struct tracker *tracker, const struct source *source, struct clock *clock,
		 struct error *error);
void tracker_open_gap(struct tracker *tracker, size_t stream);
int tracker_apply(struct tracker *tracker, struct event *event);
void tracker_release(struct tracker *tracker);

#endif
