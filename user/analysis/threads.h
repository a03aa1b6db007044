/* SPDX-License-Identifier: GPL-2.0-only */
/* How each thread spent its life in a recording, and each CPU its time. */
#ifndef ANALYSIS_THREADS_H
#define ANALYSIS_THREADS_H

#include <sys/queue.h>

#include "analysis/latencies.h"
#include "analysis/pass.h"
#include "analysis/task_map.h"
#include "timeline/census.h"

/* Threads that exit once there are this many rows share one, whose tid is 0. */
#define THREAD_ROWS_MAX 100000

enum thread_state {
	THREAD_UNKNOWN,
	THREAD_RUNNING,
	THREAD_RUNNABLE,
	THREAD_BLOCKED,
	THREAD_STATES
};

/**
 * struct thread - one row
 * @tid: its latest id
 * @pid: its process, or TASK_PID_UNKNOWN
 * @comm: its latest name, in untrusted bytes; empty if unknown
 * @is_target: whether the recording was of it, as far as is known
 * @is_kernel: whether it is known to be a kernel thread
 * @switches: how often it was switched out
 * @preemptions: how many of those left it runnable
 * @ns: its time in each state; they add up to its lifetime in the window
 * @delays: its waits for a CPU
 */
struct thread {
	int32_t tid;
	int32_t pid;
	char comm[24];
	bool is_target;
	bool is_kernel;
	uint64_t switches;
	uint64_t preemptions;
	uint64_t ns[THREAD_STATES];
	struct histogram delays;
};

struct live_thread;

/**
 * struct cpu_times - one CPU, whichever tasks the filters choose
 * @busy: the ns for which it is known to have run a thread
 * @idle: those for which it is known not to have
 * @queued: the sum of the times for which threads waited for it
 * @switches: how often it switched
 * @current: what it runs, or NULL if that is not known
 */
struct cpu_times {
	uint64_t busy;
	uint64_t idle;
	uint64_t queued;
	uint64_t switches;
	struct live_thread *current;
};

/**
 * struct threads - those of one pass
 * @rows: once finished, those that the filters choose, by falling time on a CPU; no idle task
 * @count: how many
 * @capacity: how many @rows can hold
 * @others: the row that threads beyond THREAD_ROWS_MAX share, or NULL
 * @cpus: one for each stream
 * @pass: the recording
 * @latencies: where run-queue delays go
 * @start: the tasks before the recording
 * @live: a struct live_thread for each that has not exited
 * @known: those of them whose state is known
 * @clear_from: the time since which no events are missing
 * @previous: the time of the event before
 */
struct threads {
	struct thread **rows;
	size_t count;
	size_t capacity;
	struct thread *others;
	struct cpu_times *cpus;
	const struct pass *pass;
	struct latencies *latencies;
	struct census start;
	struct task_map live;

	LIST_HEAD(, live_thread) known;
	uint64_t clear_from;
	uint64_t previous;
};

int threads_init(struct threads *threads, const struct pass *pass, struct latencies *latencies);
int threads_see(struct threads *threads, const struct event *event);
int threads_finish(struct threads *threads);
void threads_release(struct threads *threads);

/* Without these, a sleep cannot be told from the wait for a CPU after it, and both are unknown. */
static inline bool threads_have_wakes(const struct pass *pass)
{
	return pass->counts[EVENT_WAKING] || pass->counts[EVENT_WAKEUP];
}

static inline uint64_t thread_lifetime(const struct thread *thread)
{
	return thread->ns[THREAD_UNKNOWN] + thread->ns[THREAD_RUNNING] +
	       thread->ns[THREAD_RUNNABLE] + thread->ns[THREAD_BLOCKED];
}

#endif
