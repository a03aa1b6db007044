/* SPDX-License-Identifier: GPL-2.0-only */
/* How each thread spent its life in a recording, and each CPU its time. */
#ifndef ANALYSIS_LATENCY_THREADS_H
#define ANALYSIS_LATENCY_THREADS_H

#include "analysis/latency/latencies.h"
#include "analysis/pass.h"
#include "timeline/proc_tasks.h"
#include "timeline/task_map.h"

/* Threads that exit once there are this many rows share one, whose tid is 0. */
#define THREAD_ROWS_MAX 100000

/* One row, with the thread's latest ids and name. */
struct thread {
	int32_t tid;
	int32_t pid;
	char comm[TASK_NAME_SIZE]; /* untrusted; empty if unknown */
	bool is_target;
	bool is_kernel;
	bool has_syscalls;
	uint64_t switches;
	uint64_t preemptions;
	uint64_t ns[THREAD_STATES]; /* they add up to its lifetime in the window */
	struct histogram delays; /* its waits for a CPU */
};

struct live_thread {
	struct thread row;
	uint64_t spent[THREAD_STATES]; /* whatever the filters */
	uint64_t since; /* the end of what those sums hold */
	uint32_t cpu;
	bool is_chosen; /* by the filters, under any of its names */
	bool is_unlisted; /* like the recorder, it and its ancestors are not in the first list */
	bool is_dead;
};

/* One CPU, whichever tasks the filters choose. */
struct cpu_times {
	uint64_t busy;
	uint64_t idle;
	uint64_t queued; /* the sum of the times for which threads waited for it */
	uint64_t switches;
};

struct threads {
	struct thread **rows; /* once finished, the chosen, by falling time on a CPU */
	size_t count;
	struct thread others;
	struct cpu_times *cpus; /* one for each stream */
	const struct pass *pass;
	struct latencies *latencies; /* where run-queue delays go */
	struct proc_tasks start;
	struct proc_tasks end;
	bool *is_sighted; /* for each task of @end, whether it is in @live */
	struct task_map live;
};

int threads_init(struct threads *threads, const struct pass *pass, struct latencies *latencies);
int threads_see(struct threads *threads, const struct event *event);
const struct live_thread *threads_catch_up(struct threads *threads, const struct event *event);
int threads_finish(struct threads *threads);
void threads_release(struct threads *threads);

/* Without these, a sleep cannot be told from the wait for a CPU after it, and both are unknown. */
static inline bool threads_have_wakes(const struct pass *pass)
{
	return pass_states(pass)->has_wakes;
}

static inline uint64_t thread_lifetime(const struct thread *thread)
{
	return thread->ns[THREAD_UNKNOWN] + thread->ns[THREAD_RUNNING] +
	       thread->ns[THREAD_RUNNABLE] + thread->ns[THREAD_BLOCKED];
}

#endif
