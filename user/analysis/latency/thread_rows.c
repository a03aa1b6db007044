// SPDX-License-Identifier: GPL-2.0-only
/* Which threads have a row, and who they are. */
#include "analysis/latency/threads.h"
#include "analysis/pass.h"
#include "analysis/tally.h"

static bool may_have(const struct pass *pass, const char *name)
{
	return pass->source->tracer->gives_lives ||
	       tep_find_event_by_name(pass->source->tep, "sched", name);
}

/* Returns 0 or -ENOMEM; @threads is to be released in either case. */
int threads_init(struct threads *threads, const struct pass *pass, struct latencies *latencies)
{
	*threads = (struct threads){
		.others = { .pid = TASK_PID_UNKNOWN, .comm = LATENCY_OTHERS },
		.cpus = calloc(pass->source->stream_count + 1, sizeof(*threads->cpus)),
		.pass = pass,
		.latencies = latencies,
		.live.size = sizeof(struct live_thread),
		.clear_from = pass_totals(pass)->first,
		.previous = pass_totals(pass)->first,
	};
	threads->has_forks = may_have(pass, "sched_process_fork");
	threads->has_births = threads->has_forks || may_have(pass, "sched_wakeup_new");
	if (proc_tasks_load(&threads->start, pass->source, TASK_LIST_START) ||
	    proc_tasks_load(&threads->end, pass->source, TASK_LIST_END))
		return -ENOMEM;
	threads->is_sighted = calloc(threads->end.count + 1, sizeof(bool));
	return threads->cpus && threads->is_sighted ? 0 : -ENOMEM;
}

static struct live_thread *make_thread(struct threads *threads, const struct task *task)
{
	const struct proc_task *after = proc_tasks_find(&threads->end, task->tid);
	const struct proc_task *before = proc_tasks_find(&threads->start, task->tid);
	const struct proc_task *listed = before ?: after;
	struct live_thread *thread = task_map_get(&threads->live, task);

	if (!thread)
		return NULL;
	threads->live_count++;
	thread->since = pass_totals(threads->pass)->first;
	thread->cpu = UINT32_MAX;
	thread->is_unlisted = !before;
	thread->row.is_target = listed ? listed->is_target : !threads->start.count;
	thread->row.is_kernel = listed && listed->is_kernel;
	if (after)
		threads->is_sighted[after - threads->end.tasks] = true;
	return thread;
}

/* Returns a task's state, with its present name and ids; NULL if memory has run out. */
struct live_thread *threads_get(struct threads *threads, const struct task *task)
{
	const struct filter_run *filter = &threads->pass->filter;
	struct live_thread *thread = task_map_find(&threads->live, task);

	if (!thread)
		thread = make_thread(threads, task);
	if (!thread)
		return NULL;
	thread->row.tid = task->tid;
	thread->row.pid = task->pid;
	if (task->syscall.signature)
		thread->row.has_syscalls = true;
	if (task->is_named)
		memcpy(thread->row.comm, task->comm, sizeof(task->comm));
	if (!thread->is_chosen && task->tid)
		thread->is_chosen = filter->is_empty || filter_run_has_task(filter, task);
	return thread;
}

/* Ends the life of a thread that is in no state, and may free it. Returns 0 or -ENOMEM. */
int threads_bury(struct threads *threads, struct live_thread *thread)
{
	struct thread *row = &thread->row, *others = &threads->others;

	thread->is_dead = true;
	if (threads->live_count <= THREAD_ROWS_MAX)
		return 0;
	if (thread->is_chosen) {
		if (histogram_merge(&others->delays, &row->delays))
			return -ENOMEM;
		others->switches += row->switches;
		others->preemptions += row->preemptions;
		for (size_t state = 0; state < THREAD_STATES; state++)
			others->ns[state] += row->ns[state];
	}
	histogram_release(&row->delays);
	task_map_remove(&threads->live, thread);
	threads->live_count--;
	return 0;
}

/* Returns from when a task that had no event is known to have been blocked, or UINT64_MAX. */
static uint64_t blocked_since(const struct threads *threads, const struct proc_task *listed)
{
	if (!proc_task_is_blocked(listed->state))
		return UINT64_MAX;
	if (!threads->start.count)
		return threads->has_switches ? threads->clear_from : UINT64_MAX;
	return proc_task_never_ran(&threads->start, listed) ? 0 : UINT64_MAX;
}

static int add_sleeper(struct threads *threads, const struct proc_task *listed)
{
	const struct pass *pass = threads->pass;
	const uint64_t since = blocked_since(threads, listed);
	struct task task = {
		.tid = listed->tid,
		.pid = listed->pid,
		.serial = UINT64_MAX - (listed - threads->end.tasks),
		.is_named = true,
	};
	struct live_thread *thread;

	if (since == UINT64_MAX || !filter_numbers_pass(&pass->filter.filter->cpus, listed->cpu))
		return 0;
	snprintf(task.comm, sizeof(task.comm), "%s", listed->comm);
	thread = threads_get(threads, &task);
	if (!thread)
		return -ENOMEM;
	thread->row.ns[THREAD_UNKNOWN] = window_overlap(pass, 0, since);
	thread->row.ns[THREAD_BLOCKED] = window_overlap(pass, since, pass_totals(pass)->last);
	return 0;
}

static int compare_rows(const void *left, const void *right)
{
	const struct thread *a = *(struct thread *const *)left, *b = *(struct thread *const *)right;

	return tally_rising(b->ns[THREAD_RUNNING], a->ns[THREAD_RUNNING]) ?:
		       tally_rising(a->tid, b->tid);
}

static void list_row(struct threads *threads, struct thread *row)
{
	if (row->switches || row->delays.count || thread_lifetime(row))
		threads->rows[threads->count++] = row;
}

/* Fills in the rows, once every thread's sums are complete. Returns 0 or -ENOMEM. */
int threads_list(struct threads *threads)
{
	struct live_thread *thread = NULL;

	for (size_t i = 0; i < threads->end.count; i++)
		if (!threads->is_sighted[i] && add_sleeper(threads, &threads->end.tasks[i]))
			return -ENOMEM;
	threads->rows = calloc(threads->live_count + 1, sizeof(struct thread *));
	if (!threads->rows)
		return -ENOMEM;
	while ((thread = task_map_next(&threads->live, thread)))
		if (thread->is_chosen)
			list_row(threads, &thread->row);
	list_row(threads, &threads->others);
	qsort(threads->rows, threads->count, sizeof(struct thread *), compare_rows);
	return 0;
}

void threads_release(struct threads *threads)
{
	struct live_thread *thread = NULL;

	while ((thread = task_map_next(&threads->live, thread)))
		histogram_release(&thread->row.delays);
	histogram_release(&threads->others.delays);
	task_map_release(&threads->live);
	proc_tasks_release(&threads->start);
	proc_tasks_release(&threads->end);
	free(threads->is_sighted);
	free(threads->cpus);
	free(threads->rows);
}
