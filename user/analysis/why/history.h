/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The recent past of every task and CPU, to be walked backwards. A task's past is a list of the
 * times in which it did not run; between them, it ran. Only the latest of all those are kept.
 */
#ifndef ANALYSIS_WHY_HISTORY_H
#define ANALYSIS_WHY_HISTORY_H

#include "analysis/pass.h"
#include "analysis/stack_tree.h"
#include "analysis/why/identity.h"
#include "analysis/why/purpose.h"
#include "timeline/task_map.h"

#define HISTORY_SEGMENTS (1U << 20)
#define HISTORY_SAMPLES (1U << 16)

/* What some time went to, or what ended it. */
enum cause {
	CAUSE_UNKNOWN,
	CAUSE_GAP, /* events were lost */
	CAUSE_TASK, /* another task woke it */
	CAUSE_TIMER,
	CAUSE_INTERRUPT,
	CAUSE_NEVER, /* nothing had woken it by the end */
	CAUSE_RUNNING,
	CAUSE_QUEUED, /* others had its CPU */
	CAUSE_THROTTLED, /* its CPU chose to idle rather than run it */
	CAUSE_WAKING, /* its CPU was still leaving idle */
	CAUSE_SUSPENDED, /* the whole machine slept */
	CAUSES
};

struct wake_cause {
	struct task_history *by; /* for CAUSE_TASK */
	uint64_t by_last; /* its latest segment then */
	const char *source; /* for CAUSE_INTERRUPT, its name; untrusted */
	uint8_t cause;
};

/* A time in which a task did not run; ids count from 1. */
struct segment {
	struct task_history *task;
	uint64_t from; /* the start; 0 if that is before all that is known */
	uint64_t to; /* the end */
	uint64_t previous; /* the id of the task's segment before, or 0 */
	struct wake_cause waking; /* if blocked, what ended it */
	const char *syscall; /* the call that it was in, or NULL */
	/* If blocked, that call's futex or descriptor; if queued, when it was put on the queue. */
	uint64_t object;
	const char *file; /* what the descriptor referred to, or NULL; untrusted */
	const struct stack_node *stack; /* where it was, or NULL */
	uint32_t stream; /* if queued, on which CPU; else where it ran next */
	uint8_t state; /* an enum thread_state */
	uint8_t purpose; /* an enum purpose */
	bool has_fd; /* whether @object is a descriptor */
	bool is_chosen; /* whether the filters choose the task */
	bool goes_on; /* whether it was then queued on another CPU */
};

/* It is kept after the task has gone. */
struct task_history {
	int32_t tid;
	char comm[TASK_NAME_SIZE];
	bool is_target;
	bool is_kernel;
	struct policy policy;
	struct past names, policies;
	uint64_t switched[2]; /* the times of its latest switch, in or out, and the one before */
	uint64_t last; /* the id of its latest segment, or 0 */
	struct segment open; /* what it does now */
	bool is_enqueued; /* whether that is known to be on a run queue */
	struct habits habits;
};

/* From @from on, until the next, a CPU ran @task; or was offline, if that is NULL. */
struct time_slice {
	uint64_t from;
	struct task_history *task;
};

struct cpu_history {
	struct time_slice *slices; /* the latest, in a circle */
	uint64_t slice_count;
	struct wake_cause handlers[CONTEXTS]; /* what a waking in each context is due to */
	struct task_history *receiver; /* who has raised NET_RX itself, as a loopback send does */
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

/* Segments and samples lie in circles, which grow to their limits. The counts are of all. */
struct history {
	struct pass *pass;
	bool takes_all; /* the recording was of every task */
	struct task_map tasks;
	struct segment *segments;
	uint64_t segment_count;
	struct cpu_history *cpus; /* one for each stream */
	size_t slices_kept; /* by each */
	struct stack_sample *samples;
	uint64_t sample_count;
	struct time_range *gaps; /* by rising time */
	size_t gap_count;
	struct stack_tree stacks;
	struct map texts; /* the strings of the segments and tasks */
	struct map copies; /* of tasks as they once were */
	uint64_t now;
	bool out_of_memory;
};

int history_init(struct history *history, struct pass *pass);
int history_see(struct history *history, const struct event *event);
int history_finish(struct history *history);
void history_release(struct history *history);

struct task_history *history_task(struct history *history, const struct task *live);
const char *history_name_at(const struct task_history *task, uint64_t time);
struct task_history *history_task_at(struct history *history, const struct task_history *task,
				     uint64_t time);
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
