// SPDX-License-Identifier: GPL-2.0-only
/*
 * An interval is made when it ends, because the event that ends it tells most about it. One that
 * should not have been possible makes the interval unknown, and the first after a gap tells what
 * the thread has been doing since that gap.
 */
#include <sys/param.h>

#include "base/array.h"
#include "timeline/states.h"

static bool may_have(const struct source *source, const char *name)
{
	return source->tracer->gives_lives || tep_find_event_by_name(source->tep, "sched", name);
}

/* Returns 0 or -ENOMEM. */
int states_init(struct states *states, const struct hotplug *hotplug)
{
	const struct source *source = hotplug->source;

	states->hotplug = hotplug;
	states->has_forks = may_have(source, "sched_process_fork");
	states->has_births = states->has_forks || may_have(source, "sched_wakeup_new");
	states->cpus = calloc(source->stream_count + 1, sizeof(*states->cpus));
	return states->cpus ? 0 : -ENOMEM;
}

/* Finishes the task's time until @now as @spent. Its state stays as it is. */
static struct interval *emit(struct states *states, struct task *task, enum thread_state spent,
			     uint64_t now)
{
	static struct interval discarded;
	struct sched_state *sched = &task->sched;
	const uint64_t to = MAX(sched->since, now);
	struct interval *interval;

	if (unlikely(states->count == states->room)) {
		if (array_reserve(states->intervals, 2 * states->room + 8)) {
			states->out_of_memory = true;
			return &discarded;
		}
		states->room = 2 * states->room + 8;
	}
	interval = &states->intervals[states->count++];
	/* A tid that is seen after its last switch has been used again, by a task born unseen. */
	*interval = (struct interval){
		.task = task,
		.from = sched->is_dead ? to : sched->since,
		.to = to,
		.state = spent,
		.cpu = sched->cpu,
		.stream = sched->runs_on ? sched->runs_on - states->cpus : 0,
	};
	sched->since = to;
	sched->is_dead = false;
	return interval;
}

static void set_state(struct states *states, struct task *task, enum thread_state state)
{
	struct sched_state *sched = &task->sched;

	if (sched->state == THREAD_UNKNOWN && state != THREAD_UNKNOWN)
		LIST_INSERT_HEAD(&states->known, task, sched.link);
	else if (sched->state != THREAD_UNKNOWN && state == THREAD_UNKNOWN)
		LIST_REMOVE(task, sched.link);
	if (sched->runs_on)
		sched->runs_on->current = NULL;
	sched->runs_on = NULL;
	sched->state = state;
	sched->is_wait_whole = false;
}

static void run(struct states *states, struct task *task, const struct event *event)
{
	set_state(states, task, THREAD_RUNNING);
	task->sched.runs_on = &states->cpus[event->stream];
	*task->sched.runs_on = (struct sched_cpu){ .current = task };
}

static void make_runnable(struct states *states, struct task *task)
{
	set_state(states, task, THREAD_RUNNABLE);
	task->sched.is_wait_whole = true;
	task->sched.is_woken_early = false;
}

/* Had it been in another state since the last gap, an event would have said so. */
static void infer(struct states *states, struct task *task, enum thread_state state, uint64_t now)
{
	emit(states, task, THREAD_UNKNOWN, task->sched.is_dead ? now : states->clear_from);
	set_state(states, task, state);
}

static struct interval *forget(struct states *states, struct task *task, uint64_t now)
{
	set_state(states, task, THREAD_UNKNOWN);
	task->sched.is_woken_early = false;
	return emit(states, task, THREAD_UNKNOWN, now);
}

static void bury(struct task *task, struct interval *last)
{
	task->sched.is_dead = true;
	last->is_last = true;
}

/* Finishes every known state at @now, after which nothing is known. */
static void settle(struct states *states, uint64_t now)
{
	while (!LIST_EMPTY(&states->known)) {
		struct task *task = LIST_FIRST(&states->known);
		const enum thread_state state = task->sched.state;
		const bool is_certain = state != THREAD_BLOCKED || states->has_wakes;

		emit(states, task, is_certain ? state : THREAD_UNKNOWN, now)->is_cut = true;
		set_state(states, task, THREAD_UNKNOWN);
		task->sched.is_woken_early = false;
	}
}

/* The first sign of what a CPU runs, since the start or a gap. */
static void find_current(struct states *states, struct task *task, const struct event *event)
{
	const enum cpu_phase phase = states->hotplug->cpus[event->stream].phase;

	/* A waking found it on this CPU, before that had shown what it runs. */
	if (task->sched.state == THREAD_RUNNABLE && task->sched.wakeup.sequence &&
	    phase == CPU_UP && !states->cpus[event->stream].has_lost_task) {
		task->sched.cpu = event->cpu;
		run(states, task, event);
	}
	if (task->sched.state != THREAD_UNKNOWN || phase == CPU_DOWN)
		return;
	/* Here, to have had no event does not mean to have run the same task. */
	if (phase != CPU_UP || states->cpus[event->stream].has_lost_task)
		forget(states, task, event->time);
	task->sched.cpu = event->cpu;
	infer(states, task, THREAD_UNKNOWN, event->time);
	run(states, task, event);
}

static void switch_out(struct states *states, struct task *task, const struct event *event)
{
	struct sched_cpu *cpu = &states->cpus[event->stream];
	struct sched_state *sched = &task->sched;
	struct interval *ended;

	if (!cpu->current && event->is_clear)
		find_current(states, task, event);
	if (cpu->current && cpu->current == task) {
		ended = emit(states, task, THREAD_RUNNING, event->time);
	} else {
		if (cpu->current)
			forget(states, cpu->current, event->time);
		sched->cpu = event->cpu;
		ended = forget(states, task, event->time);
	}

	sched->left = event_moment(event);
	sched->left_as = event->prev.leaves;
	sched->is_asleep = sched->left_as == THREAD_BLOCKED;
	if (sched->is_woken_early && sched->left_as == THREAD_BLOCKED) {
		sched->wakeup.time = event->time;
		sched->wakeup.cpu = event->cpu;
	} else {
		sched->wakeup.sequence = 0;
	}
	if (!task->tid || !event->is_clear)
		set_state(states, task, THREAD_UNKNOWN);
	else if (sched->left_as == THREAD_RUNNABLE)
		make_runnable(states, task);
	else
		set_state(states, task, sched->left_as);
	if (task->tid && sched->left_as == THREAD_UNKNOWN)
		bury(task, ended);
}

static void switch_in(struct states *states, struct task *task, struct event *event)
{
	struct sched_state *sched = &task->sched;

	sched->cpu = event->cpu;
	if (sched->state == THREAD_BLOCKED && sched->is_woken_early) {
		emit(states, task, THREAD_BLOCKED, 0);
		make_runnable(states, task);
	} else if (sched->state == THREAD_UNKNOWN && task->tid && states->has_births &&
		   states->has_wakes) {
		infer(states, task, THREAD_RUNNABLE, event->time);
	}

	if (sched->state == THREAD_RUNNABLE) {
		event->has_duration = sched->is_wait_whole;
		if (event->has_duration)
			event->duration = event->time - MIN(sched->since, event->time);
		emit(states, task, THREAD_RUNNABLE, event->time);
	} else {
		forget(states, task, event->time);
	}
	sched->is_woken_early = false;
	run(states, task, event);
}

struct wakeup wakeup_of(const struct event *event)
{
	struct wakeup wakeup = {
		.sequence = event->sequence,
		.time = event->time,
		.type = event->type,
		.cpu = event->cpu,
		.target = event_number(event, ROLE_CPU),
		.context = event->context,
		.tid = event->task->tid,
	};

	memcpy(wakeup.comm, event->task->comm, sizeof(wakeup.comm));
	return wakeup;
}

static void note_wakeup(const struct states *states, struct task *task, const struct event *event)
{
	task->sched.wakeup = wakeup_of(event);
	/* A sched_wakeup may run on the sleeper's CPU, so it names the waker as a last resort. */
	task->sched.wakeup.has_waker = event->type->kind != EVENT_WAKEUP || !states->has_wakings;
}

/*
 * A waking can find its thread still on a CPU. If the wakeup does too, the thread never slept. If
 * not, it is runnable from its switch out, unless another waking shows that the first was spent.
 */
static void wake(struct states *states, struct task *task, const struct event *event)
{
	const bool is_waking = event->type->kind == EVENT_WAKING;
	struct sched_state *sched = &task->sched;

	if (sched->state == THREAD_UNKNOWN) {
		sched->cpu = event_number(event, ROLE_CPU);
		infer(states, task, THREAD_BLOCKED, event->time);
	}
	if (sched->state == THREAD_RUNNING) {
		sched->is_woken_early = is_waking;
		if (is_waking)
			note_wakeup(states, task, event);
	} else if (sched->state == THREAD_BLOCKED) {
		const bool ends_sleep = is_waking || !sched->is_woken_early;

		if (ends_sleep)
			note_wakeup(states, task, event);
		emit(states, task, THREAD_BLOCKED, ends_sleep ? event->time : 0);
		make_runnable(states, task);
	}
	if (sched->state == THREAD_RUNNABLE)
		sched->is_woken_early = is_waking;
}

/*
 * A thread that execs has its dead leader's tid some time before the event that says so. If it was
 * switched in meanwhile, it was taken for the leader.
 */
static void take_over(struct states *states, const struct event *event)
{
	struct task *leader = event->exec.leader;

	if (!leader || leader != states->cpus[event->stream].current)
		return;
	bury(leader, forget(states, leader, event->time));
	forget(states, event->subject, event->time);
	find_current(states, event->subject, event);
}

/* The switch that parked a dead CPU's last task came unseen, some time after that was last seen. */
static void park(struct states *states, const struct cpu_life *dead, uint64_t now)
{
	struct task *task = dead ? states->cpus[dead->stream].current : NULL;

	if (!task)
		return;
	emit(states, task, THREAD_RUNNING, dead->seen);
	forget(states, task, now);
	if (task->tid)
		set_state(states, task, THREAD_BLOCKED);
}

static void see_other(struct states *states, struct event *event)
{
	const enum event_kind kind = event->type->kind;
	struct task *subject = event->subject;

	if (!states->cpus[event->stream].current && event->is_clear && states->has_switches &&
	    kind != EVENT_LOST)
		find_current(states, event->task, event);
	if (kind == EVENT_FORK || (kind == EVENT_WAKEUP_NEW && !states->has_forks)) {
		subject->sched.birth = event->sequence;
		subject->sched.since = MAX(subject->sched.since, event->time);
		subject->sched.cpu = event->cpu;
	}
	if (event_is_wake(event)) {
		states->has_wakes |= kind != EVENT_WAKEUP_NEW;
		states->has_wakings |= kind == EVENT_WAKING;
		subject->sched.is_asleep = false;
		if (event->is_clear && subject->tid)
			wake(states, subject, event);
	} else if (kind == EVENT_EXEC) {
		take_over(states, event);
	} else if (kind == EVENT_CPU_OFFLINE) {
		park(states, event->hotplug, event->time);
	}
}

int states_apply_slowly(struct states *states, struct event *event)
{
	if (!event->is_clear) {
		settle(states, states->previous);
		states->clear_from = event->time;
		states->has_switches &= event->type->kind != EVENT_RECONFIGURE;
	}
	states->previous = event->time;
	if (event->type->kind == EVENT_SWITCH) {
		states->has_switches = true;
		switch_out(states, event->prev.task, event);
		event->subject->sched.is_asleep = false;
		if (event->is_clear)
			switch_in(states, event->subject, event);
	} else {
		see_other(states, event);
	}
	return states->out_of_memory ? -ENOMEM : 0;
}

static void attach(struct states *states, struct task *task, const struct sched_state *sched)
{
	task->sched = *sched;
	if (sched->state != THREAD_UNKNOWN)
		LIST_INSERT_HEAD(&states->known, task, sched.link);
	if (sched->runs_on)
		sched->runs_on->current = task;
}

/* For two tasks that exchange their tids. */
void states_exchange(struct states *states, struct task *a, struct task *b)
{
	const struct sched_state of_a = a->sched, of_b = b->sched;

	set_state(states, a, THREAD_UNKNOWN);
	set_state(states, b, THREAD_UNKNOWN);
	attach(states, a, &of_b);
	attach(states, b, &of_a);
}

/* Finishes the intervals that are open at the @end of the recording. Returns 0 or -ENOMEM. */
int states_finish(struct states *states, uint64_t end)
{
	states->count = 0;
	/* A change of events may have stopped the switches, and left the wake-ups. */
	settle(states, states->has_switches ? end : states->clear_from);
	return states->out_of_memory ? -ENOMEM : 0;
}

void states_release(struct states *states)
{
	free(states->intervals);
	free(states->cpus);
}
