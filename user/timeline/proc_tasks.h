/* SPDX-License-Identifier: GPL-2.0-only */
/* Every task as /proc showed it, just before a recording or just after. */
#ifndef TIMELINE_PROC_TASKS_H
#define TIMELINE_PROC_TASKS_H

#include "timeline/stack.h"

/* The topics of their notes, which Documentation/ktr.5.md describes. */
#define TASK_LIST_START "tasks-start"
#define TASK_LIST_END "tasks-end"
/* The function of the frame that ends a stack which had more. */
#define TASK_LIST_CUT "..."

/**
 * struct proc_task - one thread; its strings are untrusted
 * @tid: its id
 * @pid: its process
 * @is_target: whether the recording was of it
 * @is_kernel: whether it is a kernel thread
 * @state: the kernel's letter
 * @cpu: where it last ran
 * @policy: a SCHED_* number
 * @priority: its real-time priority, or 0
 * @nice: its nice value
 * @affinity: the CPUs that it may use, such as "0-3,8"
 * @switches: how often it has been switched out in its life
 * @syscall: the number of the call that it is blocked in, or -1
 * @comm: its name
 * @frames: its stack, innermost first and without the scheduler's own; no frame has an address
 * @frame_count: how many
 * @is_cut: whether it lacks its outer frames
 */
struct proc_task {
	int32_t tid;
	int32_t pid;
	bool is_target;
	bool is_kernel;
	char state;
	uint32_t cpu;
	uint32_t policy;
	uint32_t priority;
	int32_t nice;
	const char *affinity;
	uint64_t switches;
	int32_t syscall;
	const char *comm;
	struct stack_frame *frames;
	size_t frame_count;
	bool is_cut;
};

/**
 * struct proc_tasks - all zero if the recording has none
 * @time: a start's tasks were read before this, and an end's after it
 * @tasks: by rising tid
 * @count: how many
 * @text: the storage of their strings
 */
struct proc_tasks {
	uint64_t time;
	struct proc_task *tasks;
	size_t count;
	char *text;
};

int proc_tasks_load(struct proc_tasks *list, const struct source *source, const char *topic);
const struct proc_task *proc_tasks_find(const struct proc_tasks *list, int32_t tid);
const char *proc_task_syscall_name(const struct source *source, const struct proc_task *task);
void proc_tasks_release(struct proc_tasks *list);

/* Whether it waits for something other than a CPU. */
static inline bool proc_task_is_blocked(char state)
{
	return !strchr("RZX", state);
}

/* Of a task at the end. The kernel's count of its switches proves this, whatever was lost. */
static inline bool proc_task_never_ran(const struct proc_tasks *start, const struct proc_task *task)
{
	const struct proc_task *before = proc_tasks_find(start, task->tid);

	return before && proc_task_is_blocked(before->state) &&
	       before->switches == task->switches && !strcmp(before->comm, task->comm);
}

#endif
