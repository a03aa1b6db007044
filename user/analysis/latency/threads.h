/* SPDX-License-Identifier: GPL-2.0-only */
/* How each thread spent its life in a recording, and each CPU its time. */
#ifndef ANALYSIS_LATENCY_THREADS_H
#define ANALYSIS_LATENCY_THREADS_H

#include <sys/queue.h>

#include "analysis/latency/latencies.h"
#include "analysis/pass.h"
#include "timeline/proc_tasks.h"
#include "timeline/task_map.h"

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
 * @has_syscalls: whether it was seen to make any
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
	bool has_syscalls;
	uint64_t switches;
	uint64_t preemptions;
	uint64_t ns[THREAD_STATES];
	struct histogram delays;
};

/**
 * struct live_thread - a thread as it is at the current event
 * @row: its sums until @since
 * @spent: its time in each state until then, whatever the filters
 * @state: what it has been doing since then
 * @since: in ns
 * @cpu: where it runs, ran or is to run; UINT32_MAX if that is not known
 * @is_chosen: whether the filters have chosen it, under any of its names
 * @is_unlisted: whether the first task list lacks it or its ancestors, as it lacks the recorder
 * @is_dead: whether its life is over
 * @is_woken_early: whether a waking overtook its switch out, and has not taken effect
 * @is_wait_whole: whether it became runnable at @since, and no earlier
 * @link: its place among the known, unless @state is THREAD_UNKNOWN
 */
struct live_thread {
	struct thread row;
	uint64_t spent[THREAD_STATES];
	enum thread_state state;
	uint64_t since;
	uint32_t cpu;
	bool is_chosen;
	bool is_unlisted;
	bool is_dead;
	bool is_woken_early;
	bool is_wait_whole;

	LIST_ENTRY(live_thread) link;
};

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
 * @others: the row that threads beyond THREAD_ROWS_MAX share
 * @cpus: one for each stream
 * @pass: the recording
 * @latencies: where run-queue delays go
 * @start: the tasks before the recording
 * @end: those after it
 * @is_sighted: for each of the latter, whether it is in @live
 * @live: a struct live_thread for each task
 * @live_count: how many
 * @known: those of them whose state is known
 * @clear_from: the time since which no events are missing
 * @has_switches: whether switches are being recorded
 * @has_forks: whether forks are, as the module always does
 * @has_births: whether those or the first wake-ups are, so that a task without one is older
 * @previous: the time of the event before
 */
struct threads {
	struct thread **rows;
	size_t count;
	struct thread others;
	struct cpu_times *cpus;
	const struct pass *pass;
	struct latencies *latencies;
	struct proc_tasks start;
	struct proc_tasks end;
	bool *is_sighted;
	struct task_map live;
	size_t live_count;

	LIST_HEAD(, live_thread) known;
	uint64_t clear_from;
	bool has_switches;
	bool has_forks;
	bool has_births;
	uint64_t previous;
};

/* The rows, for the state machine in threads.c. */
struct live_thread *threads_get(struct threads *threads, const struct task *task);
int threads_bury(struct threads *threads, struct live_thread *thread);
int threads_list(struct threads *threads);

int threads_init(struct threads *threads, const struct pass *pass, struct latencies *latencies);
int threads_see(struct threads *threads, const struct event *event);
void threads_catch_up(struct threads *threads, struct live_thread *thread, uint64_t now);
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
