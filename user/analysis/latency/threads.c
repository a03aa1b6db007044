// SPDX-License-Identifier: GPL-2.0-only
/* Adding up the timeline's intervals, by thread and by CPU. */
#include <sys/param.h>

#include "analysis/latency/threads.h"
#include "analysis/pass.h"

/* Returns 0 or -ENOMEM; @threads is to be released in either case. */
int threads_init(struct threads *threads, const struct pass *pass, struct latencies *latencies)
{
	*threads = (struct threads){
		.others = { .pid = TASK_PID_UNKNOWN, .comm = LATENCY_OTHERS },
		.cpus = calloc(pass->source->stream_count + 1, sizeof(*threads->cpus)),
		.pass = pass,
		.latencies = latencies,
		.live.size = sizeof(struct live_thread),
	};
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
	thread->since = pass_totals(threads->pass)->first;
	thread->is_unlisted = !before;
	thread->row.is_target = listed ? listed->is_target : !threads->start.count;
	thread->row.is_kernel = listed && listed->is_kernel;
	if (after)
		threads->is_sighted[after - threads->end.tasks] = true;
	return thread;
}

/* Returns a task's sums, with its present name and ids; NULL if memory has run out. */
static struct live_thread *threads_get(struct threads *threads, const struct task *task)
{
	const struct filter_run *filter = &threads->pass->filter;
	struct live_thread *thread = task_map_find(&threads->live, task);

	if (!thread)
		thread = make_thread(threads, task);
	if (!thread)
		return NULL;
	thread->cpu = task->sched.cpu;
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

/* Ends the life of a thread, and may free it. Returns 0 or -ENOMEM. */
static int bury(struct threads *threads, struct live_thread *thread)
{
	struct thread *row = &thread->row, *others = &threads->others;

	thread->is_dead = true;
	if (threads->live.values.count <= THREAD_ROWS_MAX)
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
	return 0;
}

/* Charges the time until @to as @spent, and returns how much of it is in the window. */
static uint64_t charge(struct threads *threads, struct live_thread *thread, enum thread_state spent,
		       uint64_t to)
{
	const uint64_t ns = window_overlap(threads->pass, thread->since, to);

	if (filter_numbers_pass(&threads->pass->filter.filter->cpus, thread->cpu))
		thread->row.ns[spent] += ns;
	thread->spent[spent] += to - MIN(thread->since, to);
	thread->since = MAX(thread->since, to);
	return ns;
}

static int add_interval(struct threads *threads, struct live_thread *thread,
			const struct interval *interval, const struct event *event)
{
	struct cpu_times *cpu = &threads->cpus[interval->stream];
	uint64_t ns;

	thread->since = MAX(thread->since, interval->from);
	thread->cpu = interval->cpu;
	thread->is_dead = false;
	ns = charge(threads, thread, interval->state, interval->to);
	if (interval->state == THREAD_RUNNING)
		*(thread->row.tid ? &cpu->busy : &cpu->idle) += ns;
	else if (interval->state == THREAD_RUNNABLE && event && !interval->is_cut)
		threads->cpus[event->stream].queued += ns;
	return interval->is_last ? bury(threads, thread) : 0;
}

static int add_intervals(struct threads *threads, const struct event *event)
{
	states_for_each_interval(interval, pass_states(threads->pass)) {
		const struct task *task = interval->task;
		struct live_thread *thread;

		/* A leader that an exec has replaced keeps the tid that it had. */
		thread = event && task == event->task ? NULL : task_map_find(&threads->live, task);
		thread = thread ?: threads_get(threads, task);
		if (!thread || add_interval(threads, thread, interval, event))
			return -ENOMEM;
	}
	return 0;
}

static int add_delay(struct threads *threads, struct live_thread *thread, const struct event *event)
{
	const struct sample sample = {
		.start = event->time - event->duration,
		.duration = event->duration,
		.tid = thread->row.tid,
	};

	if (!filter_run_test_wait(&threads->pass->filter, event, sample.duration))
		return 0;
	if (histogram_add(&thread->row.delays, &sample) ||
	    latencies_add(threads->latencies, LATENCY_RUNQUEUE, "", &sample))
		return -ENOMEM;
	return latencies_add(threads->latencies, LATENCY_TASK_RUNQUEUE,
			     task_name(event->subject) ?: "?", &sample);
}

static int see_switch(struct threads *threads, const struct event *event)
{
	struct live_thread *prev = threads_get(threads, event->prev.task);
	struct live_thread *next = threads_get(threads, event->subject);
	const struct filter *filter = threads->pass->filter.filter;

	if (!prev || !next)
		return -ENOMEM;
	if (timeline_covers(pass_totals(threads->pass), event->time) &&
	    filter_numbers_pass(&filter->times, event->time) &&
	    filter_numbers_pass(&filter->cpus, event->cpu)) {
		threads->cpus[event->stream].switches++;
		prev->row.switches++;
		prev->row.preemptions += event->prev.leaves == THREAD_RUNNABLE;
	}
	return event->has_duration ? add_delay(threads, next, event) : 0;
}

static int see_subject(struct threads *threads, const struct event *event)
{
	struct live_thread *thread = threads_get(threads, event->subject);
	const struct live_thread *parent;

	if (!thread)
		return -ENOMEM;
	/* The recorder's command lives between the two task lists. */
	if (event->type->kind == EVENT_EXEC)
		thread->row.is_target |= thread->is_unlisted;
	if (event->subject->sched.birth != event->sequence)
		return 0;
	parent = threads_get(threads, event->task);
	if (!parent)
		return -ENOMEM;
	thread->since = MAX(thread->since, event->time);
	thread->is_unlisted = parent->is_unlisted;
	thread->row.is_target = parent->row.is_target;
	thread->row.is_kernel = parent->row.is_kernel;
	return 0;
}

/* To be given every event, whether or not it passes the filters. Returns 0 or -ENOMEM. */
int threads_see(struct threads *threads, const struct event *event)
{
	const enum event_kind kind = event->type->kind;
	int err = 0;

	if (kind == EVENT_SWITCH)
		err = see_switch(threads, event);
	else if (event_is_wake(event) || kind == EVENT_FORK || kind == EVENT_EXEC ||
		 kind == EVENT_RENAME)
		err = see_subject(threads, event);
	return err ?: add_intervals(threads, event);
}

/* Returns the sums of the current task until now, or NULL. Its CPU's are short from then on. */
const struct live_thread *threads_catch_up(struct threads *threads, const struct event *event)
{
	struct live_thread *thread = threads_get(threads, event->task);
	const bool is_running = event->task->sched.state == THREAD_RUNNING;

	if (thread)
		charge(threads, thread, is_running ? THREAD_RUNNING : THREAD_UNKNOWN, event->time);
	return thread;
}

/* Returns from when a task that had no event is known to have been blocked, or UINT64_MAX. */
static uint64_t blocked_since(const struct threads *threads, const struct proc_task *listed)
{
	const struct states *states = pass_states(threads->pass);

	if (!proc_task_is_blocked(listed->state))
		return UINT64_MAX;
	if (!threads->start.count)
		return states->has_switches ? states->clear_from : UINT64_MAX;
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

	return cmp_int(b->ns[THREAD_RUNNING], a->ns[THREAD_RUNNING]) ?: cmp_int(a->tid, b->tid);
}

static void list_row(struct threads *threads, struct thread *row)
{
	if (row->switches || row->delays.count || thread_lifetime(row))
		threads->rows[threads->count++] = row;
}

/* Fills in the rows, once every event has been seen. Returns 0 or -ENOMEM. */
int threads_finish(struct threads *threads)
{
	if (!threads->pass->counts[EVENT_SWITCH])
		return 0;
	if (add_intervals(threads, NULL))
		return -ENOMEM;
	map_for_each(struct live_thread, thread, &threads->live.values)
		if (!thread->is_dead)
			charge(threads, thread, THREAD_UNKNOWN, pass_totals(threads->pass)->last);
	for (size_t i = 0; i < threads->end.count; i++)
		if (!threads->is_sighted[i] && add_sleeper(threads, &threads->end.tasks[i]))
			return -ENOMEM;
	threads->rows = calloc(threads->live.values.count + 1, sizeof(struct thread *));
	if (!threads->rows)
		return -ENOMEM;
	map_for_each(struct live_thread, thread, &threads->live.values)
		if (thread->is_chosen)
			list_row(threads, &thread->row);
	list_row(threads, &threads->others);
	qsort(threads->rows, threads->count, sizeof(struct thread *), compare_rows);
	return 0;
}

void threads_release(struct threads *threads)
{
	map_for_each(struct live_thread, thread, &threads->live.values)
		histogram_release(&thread->row.delays);
	histogram_release(&threads->others.delays);
	map_release(&threads->live.values);
	proc_tasks_release(&threads->start);
	proc_tasks_release(&threads->end);
	free(threads->is_sighted);
	free(threads->cpus);
	free(threads->rows);
}
