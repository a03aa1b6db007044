/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The recent past of every task and CPU, to be walked backwards. A task's past is a list of the
 * times in which it did not run; between them, it ran. Only the latest of all those are kept.
 */
#ifndef ANALYSIS_WHY_HISTORY_H
#define ANALYSIS_WHY_HISTORY_H

#include "analysis/pass.h"
#include "analysis/stack_tree.h"
#include "analysis/tally.h"
#include "analysis/why/purpose.h"
#include "timeline/task_map.h"

#define HISTORY_SEGMENTS (1U << 20)
#define HISTORY_SAMPLES (1U << 16)

enum activity {
	ACTIVITY_UNKNOWN,
	ACTIVITY_RUNNING,
	ACTIVITY_QUEUED,
	ACTIVITY_BLOCKED,
};

/**
 * enum cause - what some time went to, or what ended it
 * @CAUSE_UNKNOWN: the recording does not tell
 * @CAUSE_GAP: events were lost
 * @CAUSE_TASK: another task woke it
 * @CAUSE_TIMER: a timer did
 * @CAUSE_INTERRUPT: an interrupt did
 * @CAUSE_NEVER: nothing had by the end
 * @CAUSE_RUNNING: it ran
 * @CAUSE_QUEUED: others had its CPU
 * @CAUSE_THROTTLED: its CPU chose to idle rather than run it
 * @CAUSE_WAKING: its CPU was still leaving idle
 * @CAUSE_SUSPENDED: the whole machine slept
 * @CAUSES: how many there are
 */
enum cause {
	CAUSE_UNKNOWN,
	CAUSE_GAP,
	CAUSE_TASK,
	CAUSE_TIMER,
	CAUSE_INTERRUPT,
	CAUSE_NEVER,
	CAUSE_RUNNING,
	CAUSE_QUEUED,
	CAUSE_THROTTLED,
	CAUSE_WAKING,
	CAUSE_SUSPENDED,
	CAUSES
};

struct task_history;

/**
 * struct wake_cause - what ended a sleep
 * @by: the task, for CAUSE_TASK
 * @by_last: its latest segment then
 * @source: for CAUSE_INTERRUPT, its name; untrusted
 * @cause: an enum cause
 */
struct wake_cause {
	struct task_history *by;
	uint64_t by_last;
	const char *source;
	uint8_t cause;
};

/**
 * struct segment - a time in which a task did not run; ids count from 1
 * @task: the task
 * @from: the start; 0 if that is before all that is known
 * @to: the end
 * @previous: the id of the task's segment before, or 0
 * @waking: if blocked, what ended it
 * @syscall: the call that it was in, or NULL
 * @object: if blocked, that call's futex or descriptor; if queued, when it was put on the queue
 * @file: what the descriptor referred to, or NULL; untrusted
 * @stack: where it was, or NULL
 * @stream: if queued, on which CPU; else where it ran next
 * @activity: an enum activity
 * @purpose: an enum purpose
 * @has_fd: whether @object is a descriptor
 * @is_chosen: whether the filters choose the task
 * @goes_on: whether it was then queued on another CPU
 */
struct segment {
	struct task_history *task;
	uint64_t from;
	uint64_t to;
	uint64_t previous;
	struct wake_cause waking;
	const char *syscall;
	uint64_t object;
	const char *file;
	const struct stack_node *stack;
	uint32_t stream;
	uint8_t activity;
	uint8_t purpose;
	bool has_fd;
	bool is_chosen;
	bool goes_on;
};

/**
 * struct task_history - a task, which is kept after it has gone
 * @tid: its id
 * @comm: its latest name; untrusted
 * @is_target: whether the recording is of it
 * @is_kernel: whether it is a kernel thread
 * @has_prio: whether @prio is known
 * @prio: the kernel's latest, in which lower is more urgent
 * @has_policy: whether the next four are known
 * @policy: a SCHED_* number
 * @priority: its real-time priority
 * @nice: its nice value
 * @affinity: the CPUs that it may use, such as "0-3"
 * @last: the id of its latest segment, or 0
 * @open: what it does now, and since when
 * @woken: when it was last woken since it last began to run, or 0
 * @ready: when that put it on a queue, or 0
 * @habits: how it talks to others
 */
struct task_history {
	int32_t tid;
	char comm[24];
	bool is_target;
	bool is_kernel;
	bool has_prio;
	int prio;
	bool has_policy;
	uint32_t policy;
	uint32_t priority;
	int32_t nice;
	const char *affinity;
	uint64_t last;
	struct segment open;
	uint64_t woken;
	uint64_t ready;
	struct habits habits;
};

/* From @from on, until the next, a CPU ran @task; or was offline, if that is NULL. */
struct time_slice {
	uint64_t from;
	struct task_history *task;
};

/**
 * struct cpu_history - one stream's
 * @slices: its latest, in a circle
 * @slice_count: all that it has had
 * @handlers: for each context, what a waking there is due to
 * @receiver: the task that has raised NET_RX itself, as a send over loopback does; or NULL
 */
struct cpu_history {
	struct time_slice *slices;
	uint64_t slice_count;
	struct wake_cause handlers[CONTEXTS];
	struct task_history *receiver;
};

struct stack_sample {
	uint64_t time;
	const struct task_history *task;
	const struct stack_node *stack;
};

struct time_range {
	uint64_t from;
	uint64_t to;
};

/**
 * struct history - that of one recording
 * @pass: which is being read
 * @takes_all: whether it was of every task
 * @tasks: its tasks
 * @segments: the latest, in a circle
 * @segment_count: all that there have been, which is the id of the latest
 * @cpus: one for each stream
 * @slices_kept: the size of each one's circle
 * @samples: the latest, in a circle
 * @sample_count: all that there have been
 * @gaps: where events are missing, by rising time
 * @gap_count: how many
 * @stacks: those of the segments and samples
 * @texts: the strings of the segments and tasks
 * @now: the time of the latest event
 */
struct history {
	struct pass *pass;
	bool takes_all;
	struct task_map tasks;
	struct segment *segments;
	uint64_t segment_count;
	struct cpu_history *cpus;
	size_t slices_kept;
	struct stack_sample *samples;
	uint64_t sample_count;
	struct time_range *gaps;
	size_t gap_count;
	struct stack_tree stacks;
	struct tally texts;
	uint64_t now;
};

int history_init(struct history *history, struct pass *pass);
int history_see(struct history *history, const struct event *event);
int history_finish(struct history *history);
void history_release(struct history *history);

struct task_history *history_task(struct history *history, const struct task *live);
const char *history_text(struct history *history, const char *bytes, size_t size);
void history_push(struct history *history, struct task_history *task, uint64_t to);
void history_note_gap(struct history *history, uint64_t from, uint64_t to);
bool history_has_gap(const struct history *history, uint64_t from, uint64_t to);
bool history_find_slice(const struct history *history, size_t stream, uint64_t time,
			uint64_t *slice);
const struct stack_node *history_usual_stack(const struct history *history,
					     const struct task_history *task, uint64_t from,
					     uint64_t to);

/* NULL if it is no longer kept. */
static inline struct segment *history_segment(const struct history *history, uint64_t id)
{
	if (!id || history->segment_count - id >= HISTORY_SEGMENTS)
		return NULL;
	return &history->segments[id % HISTORY_SEGMENTS];
}

static inline const struct time_slice *history_slice(const struct history *history, size_t stream,
						     uint64_t slice)
{
	return &history->cpus[stream].slices[slice % history->slices_kept];
}

#endif
