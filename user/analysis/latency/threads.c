// SPDX-License-Identifier: GPL-2.0-only
/*
 * The states of threads. A stretch of time is charged when it ends, because the event that ends it
 * tells most about it: one that should not have been possible makes the stretch unknown, and the
 * first after a gap tells what the thread has been doing since that gap.
 */
#include <sys/param.h>

#include "analysis/latency/threads.h"
#include "analysis/pass.h"

/* Charges the time until @now as @spent, and returns how much of it is in the window. */
static uint64_t charge(struct threads *threads, struct live_thread *thread, enum thread_state spent,
		       uint64_t now)
{
	uint64_t ns = thread->is_dead ? 0 : window_overlap(threads->pass, thread->since, now);

	if (filter_numbers_pass(&threads->pass->filter.filter->cpus, thread->cpu))
		thread->row.ns[spent] += ns;
	if (!thread->is_dead && now > thread->since)
		thread->spent[spent] += now - thread->since;
	thread->since = MAX(thread->since, now);
	thread->is_dead = false;
	return ns;
}

static void set_state(struct threads *threads, struct live_thread *thread, enum thread_state state)
{
	if (thread->state == THREAD_UNKNOWN && state != THREAD_UNKNOWN)
		LIST_INSERT_HEAD(&threads->known, thread, link);
	else if (thread->state != THREAD_UNKNOWN && state == THREAD_UNKNOWN)
		LIST_REMOVE(thread, link);
	thread->state = state;
	thread->is_wait_whole = false;
}

/* Had it been in another state since the last gap, an event would have said so. */
static void infer(struct threads *threads, struct live_thread *thread, enum thread_state state,
		  uint64_t now)
{
	charge(threads, thread, THREAD_UNKNOWN, thread->is_dead ? now : threads->clear_from);
	set_state(threads, thread, state);
}

static void forget(struct threads *threads, struct live_thread *thread, uint64_t now)
{
	charge(threads, thread, THREAD_UNKNOWN, now);
	set_state(threads, thread, THREAD_UNKNOWN);
	thread->is_woken_early = false;
}

static void leave_cpu(struct threads *threads, struct cpu_times *cpu, uint64_t now)
{
	struct live_thread *thread = cpu->current;
	uint64_t ns = charge(threads, thread, THREAD_RUNNING, now);

	*(thread->row.tid ? &cpu->busy : &cpu->idle) += ns;
	cpu->current = NULL;
}

static void take_cpu(struct cpu_times *cpu, struct live_thread *thread, const struct event *event)
{
	cpu->current = thread;
	thread->cpu = event->cpu;
}

/* For a thread that is seen elsewhere, though no switch took it from its CPU. */
static void evict(struct threads *threads, struct live_thread *thread, uint64_t now)
{
	if (thread->state == THREAD_RUNNING)
		for (size_t i = 0; i < threads->pass->source->stream_count; i++)
			if (threads->cpus[i].current == thread)
				threads->cpus[i].current = NULL;
	forget(threads, thread, now);
}

/* Charges every known state until @now, after which nothing is known. */
static void settle(struct threads *threads, uint64_t now)
{
	const bool has_wakes = threads_have_wakes(threads->pass);

	for (size_t i = 0; i < threads->pass->source->stream_count; i++)
		if (threads->cpus[i].current)
			leave_cpu(threads, &threads->cpus[i], now);
	while (!LIST_EMPTY(&threads->known)) {
		struct live_thread *thread = LIST_FIRST(&threads->known);

		if (thread->state != THREAD_BLOCKED || has_wakes)
			charge(threads, thread, thread->state, now);
		forget(threads, thread, now);
	}
}

static bool is_in_view(const struct threads *threads, const struct event *event)
{
	const struct filter *filter = threads->pass->filter.filter;

	return timeline_covers(pass_totals(threads->pass), event->time) &&
	       filter_numbers_pass(&filter->times, event->time) &&
	       filter_numbers_pass(&filter->cpus, event->cpu);
}

static int add_delay(struct threads *threads, struct live_thread *thread, const struct event *event)
{
	const struct sample sample = {
		.start = thread->since,
		.duration = event->time - MIN(thread->since, event->time),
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

static void make_runnable(struct threads *threads, struct live_thread *thread)
{
	set_state(threads, thread, THREAD_RUNNABLE);
	thread->is_wait_whole = true;
	thread->is_woken_early = false;
}

static int switch_in(struct threads *threads, const struct event *event)
{
	struct live_thread *thread = threads_get(threads, event->subject);
	struct cpu_times *cpu = &threads->cpus[event->stream];

	if (!thread)
		return -ENOMEM;
	thread->cpu = event->cpu;
	if (thread->state == THREAD_BLOCKED && thread->is_woken_early)
		make_runnable(threads, thread);
	else if (thread->state == THREAD_UNKNOWN && threads->has_births &&
		 threads_have_wakes(threads->pass))
		infer(threads, thread, THREAD_RUNNABLE, event->time);

	if (thread->state == THREAD_RUNNABLE && thread->row.tid) {
		if (thread->is_wait_whole && add_delay(threads, thread, event))
			return -ENOMEM;
		cpu->queued += charge(threads, thread, THREAD_RUNNABLE, event->time);
	} else {
		evict(threads, thread, event->time);
	}
	set_state(threads, thread, THREAD_RUNNING);
	take_cpu(cpu, thread, event);
	return 0;
}

/* The first sign of what a CPU runs, since the start or a gap. */
static void find_current(struct threads *threads, struct live_thread *thread,
			 const struct event *event)
{
	enum cpu_phase phase;

	if (thread->state != THREAD_UNKNOWN)
		return;
	phase = pass_hotplug(threads->pass)->cpus[event->stream].phase;
	if (phase == CPU_DOWN)
		return;
	/* Here, to have had no event does not mean to have run the same task. */
	if (phase != CPU_UP)
		forget(threads, thread, event->time);
	take_cpu(&threads->cpus[event->stream], thread, event);
	infer(threads, thread, THREAD_RUNNING, event->time);
}

static int switch_out(struct threads *threads, const struct event *event, bool is_clear)
{
	struct live_thread *thread = threads_get(threads, event->prev.task);
	struct cpu_times *cpu = &threads->cpus[event->stream];
	const char letter = *event->prev.state;

	if (!thread)
		return -ENOMEM;
	if (is_in_view(threads, event)) {
		cpu->switches++;
		thread->row.switches++;
		thread->row.preemptions += letter == 'R';
	}
	if (!cpu->current && is_clear)
		find_current(threads, thread, event);
	if (cpu->current == thread) {
		leave_cpu(threads, cpu, event->time);
	} else {
		if (cpu->current)
			evict(threads, cpu->current, event->time);
		thread->cpu = event->cpu;
		evict(threads, thread, event->time);
	}

	if (!thread->row.tid || !is_clear || event_is_last_switch(event))
		set_state(threads, thread, THREAD_UNKNOWN);
	else if (letter == 'R')
		make_runnable(threads, thread);
	else
		set_state(threads, thread, THREAD_BLOCKED);
	return thread->row.tid && event_is_last_switch(event) ? threads_bury(threads, thread) : 0;
}

/*
 * A waking can find its thread still on a CPU. If the wakeup does too, the thread never slept. If
 * not, it is runnable from its switch out, unless another waking shows that the first was spent.
 */
static void wake(struct threads *threads, struct live_thread *thread, const struct event *event)
{
	const bool is_waking = event->type->kind == EVENT_WAKING;

	if (thread->state == THREAD_UNKNOWN) {
		thread->cpu = event_number(event, ROLE_CPU);
		infer(threads, thread, THREAD_BLOCKED, event->time);
	}
	if (thread->state == THREAD_RUNNING) {
		thread->is_woken_early = is_waking;
	} else if (thread->state == THREAD_BLOCKED) {
		if (is_waking || !thread->is_woken_early)
			charge(threads, thread, THREAD_BLOCKED, event->time);
		make_runnable(threads, thread);
	}
}

static int begin_life(struct threads *threads, struct live_thread *child, const struct event *event)
{
	const struct live_thread *parent = threads_get(threads, event->task);

	if (!parent)
		return -ENOMEM;
	child->since = MAX(child->since, event->time);
	child->cpu = event->cpu;
	child->is_unlisted = parent->is_unlisted;
	child->row.is_target = parent->row.is_target;
	child->row.is_kernel = parent->row.is_kernel;
	return 0;
}

/* A thread that execs has its dead leader's tid some time before the event that says so. */
static int take_over(struct threads *threads, struct live_thread *thread, const struct event *event)
{
	struct cpu_times *cpu = &threads->cpus[event->stream];
	struct live_thread *leader = cpu->current;

	if (!leader || leader == thread || leader->row.tid != thread->row.tid)
		return 0;
	evict(threads, leader, event->time);
	evict(threads, thread, event->time);
	find_current(threads, thread, event);
	return threads_bury(threads, leader);
}

static int see_subject(struct threads *threads, const struct event *event, bool is_clear)
{
	struct live_thread *thread = threads_get(threads, event->subject);

	if (!thread)
		return -ENOMEM;
	if (event->type->kind == EVENT_FORK)
		return begin_life(threads, thread, event);
	if (event->type->kind == EVENT_WAKEUP_NEW && !threads->has_forks &&
	    begin_life(threads, thread, event))
		return -ENOMEM;
	if (event->type->kind == EVENT_EXEC) {
		/* The recorder's command lives between the two task lists. */
		thread->row.is_target |= thread->is_unlisted;
		return take_over(threads, thread, event);
	}
	if (event->type->kind != EVENT_RENAME && is_clear && thread->row.tid)
		wake(threads, thread, event);
	return 0;
}

/* The switch that parked a dead CPU's last task came unseen, some time after that was last seen. */
static void park(struct threads *threads, const struct cpu_life *dead, uint64_t now)
{
	struct live_thread *thread = dead ? threads->cpus[dead->stream].current : NULL;

	if (!thread)
		return;
	leave_cpu(threads, &threads->cpus[dead->stream], dead->seen);
	forget(threads, thread, now);
	if (thread->row.tid)
		set_state(threads, thread, THREAD_BLOCKED);
}

/* To be given every event, whether or not it passes the filters. Returns 0 or -ENOMEM. */
int threads_see(struct threads *threads, const struct event *event)
{
	const bool is_clear = threads->pass->last_gap != event->sequence;
	const enum event_kind kind = event->type->kind;

	if (!is_clear) {
		if (!LIST_EMPTY(&threads->known))
			settle(threads, threads->previous);
		threads->clear_from = event->time;
		threads->has_switches &= kind != EVENT_RECONFIGURE;
	}
	threads->previous = event->time;
	if (kind == EVENT_SWITCH) {
		threads->has_switches = true;
		if (switch_out(threads, event, is_clear))
			return -ENOMEM;
		if (is_clear)
			return switch_in(threads, event);
		return threads_get(threads, event->subject) ? 0 : -ENOMEM;
	}
	if (!threads->cpus[event->stream].current && is_clear && threads->has_switches &&
	    kind != EVENT_LOST) {
		struct live_thread *current = threads_get(threads, event->task);

		if (!current)
			return -ENOMEM;
		find_current(threads, current, event);
	}
	switch (kind) {
	case EVENT_WAKING:
	case EVENT_WAKEUP:
	case EVENT_WAKEUP_NEW:
	case EVENT_FORK:
	case EVENT_EXEC:
	case EVENT_RENAME:
		return see_subject(threads, event, is_clear);
	case EVENT_CPU_OFFLINE:
		park(threads, event->hotplug, event->time);
		return 0;
	default:
		return 0;
	}
}

/* Brings up to date the sums of the thread that made the latest event; its CPU's are then short. */
void threads_catch_up(struct threads *threads, struct live_thread *thread, uint64_t now)
{
	charge(threads, thread, thread->state == THREAD_RUNNING ? THREAD_RUNNING : THREAD_UNKNOWN,
	       now);
}

/* Fills in the rows, once every event has been seen. Returns 0 or -ENOMEM. */
int threads_finish(struct threads *threads)
{
	const uint64_t end = pass_totals(threads->pass)->last;
	struct live_thread *thread = NULL;

	if (!threads->pass->counts[EVENT_SWITCH])
		return 0;
	/* A change of events may have stopped the switches, and left the wake-ups. */
	settle(threads, threads->has_switches ? end : threads->clear_from);
	while ((thread = task_map_next(&threads->live, thread)))
		charge(threads, thread, THREAD_UNKNOWN, end);
	return threads_list(threads);
}
