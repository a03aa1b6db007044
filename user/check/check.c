// SPDX-License-Identifier: GPL-2.0-only
/* One pass over a timeline: the rules about its streams, and when the others can be trusted. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "check/check.h"
#include "timeline/task_map.h"

#define SWAPS_MAX 16

struct running;

/**
 * struct switch_rules - who runs where
 * @cpus: one for each stream
 * @count: how many
 * @swaps: findings that an exec would explain, as it swaps a thread's tid with its leader's
 * @swap_count: how many
 */
struct switch_rules {
	struct running *cpus;
	size_t count;
	struct {
		int32_t pid;
		struct finding finding;
	} swaps[SWAPS_MAX];
	size_t swap_count;
};

/* What each task has entered and not yet left. */
struct pair_rules {
	struct task_map tasks; /* their states */
	/* For each type, whether the recording has shown that it holds both ends. */
	bool *is_paired;
	bool lacks_syscalls; /* whether a change of event list has left out that group */
	bool lacks_irq; /* likewise */
};

/* Fills in and returns @finding, which is about @event. */
static __printf(4, 5) const
	struct finding *finding_describe(struct finding *finding, enum finding_kind kind,
					 const struct event *event, const char *format, ...)
{
	va_list arguments;

	finding->kind = kind;
	finding->time = event->time;
	finding->cpu = event->cpu;
	va_start(arguments, format);
	vsnprintf(finding->text, sizeof(finding->text), format, arguments);
	va_end(arguments);
	return finding;
}

const char *finding_kind_name(enum finding_kind kind)
{
	static const char *const names[] = {
		[FINDING_LOSS] = "loss",     [FINDING_TIME] = "time",
		[FINDING_SWITCH] = "switch", [FINDING_TWO_CPUS] = "two_cpus",
		[FINDING_PAIR] = "pair",     [FINDING_COUNT] = "count",
	};

	return names[kind];
}

/* Counts a finding, and keeps it if it is among the first of its sort. */
static void findings_add(struct findings *findings, const struct finding *finding)
{
	uint64_t *count = finding->kind == FINDING_LOSS ? &findings->gaps :
							  &findings->inconsistencies;
	size_t place;

	if (++*count > FINDINGS_KEPT)
		return;
	for (place = findings->count++; place && findings->kept[place - 1].time > finding->time;
	     place--)
		findings->kept[place] = findings->kept[place - 1];
	findings->kept[place] = *finding;
}

#define findings_report(findings, kind, event, ...) \
	findings_add(findings, finding_describe(&(struct finding){}, kind, event, __VA_ARGS__))

/* Each switch starts from the task that the last one ended on, and no task runs on two CPUs. */

/* What a CPU's last switch says. */
struct running {
	bool is_known; /* whether there has been one since the CPU's last gap */
	/* What the events say of it; this is not the timeline's opinion, which is to be checked. */
	enum cpu_phase phase;
	uint32_t cpu; /* the CPU */
	struct {
		int32_t tid;
		int32_t pid; /* its process */
		struct task_label label; /* its name and tid */
	} next; /* the task switched to */
	/* The task switched from, which is current until the stacks have been switched. */
	int32_t prev_tid;
	/*
	 * A finding that holds unless the CPU's events end, or have a gap, before its next switch.
	 */
	struct finding suspect;
	int32_t suspect_pid; /* the process whose exec would explain it, or 0 */
};

static int switch_rules_init(struct switch_rules *rules, size_t streams)
{
	rules->cpus = calloc(streams + 1, sizeof(*rules->cpus));
	rules->count = streams;
	return rules->cpus ? 0 : -ENOMEM;
}

static void switch_rules_forget(struct switch_rules *rules, size_t stream)
{
	rules->cpus[stream].is_known = false;
	rules->cpus[stream].phase = CPU_UP;
	rules->cpus[stream].suspect.text[0] = '\0';
}

/* Returns the process of @task if that and the running task could have swapped tids, or 0. */
static int32_t swapping_process(const struct running *running, const struct task *task)
{
	if (task->pid <= 0 || task->pid != running->next.pid)
		return 0;
	return task->tid == task->pid || running->next.tid == task->pid ? task->pid : 0;
}

static void confirm(struct switch_rules *rules, struct check *check, struct running *running)
{
	if (running->suspect_pid && rules->swap_count < SWAPS_MAX) {
		rules->swaps[rules->swap_count].pid = running->suspect_pid;
		rules->swaps[rules->swap_count++].finding = running->suspect;
	} else {
		findings_add(&check->findings, &running->suspect);
	}
	running->suspect.text[0] = '\0';
}

/* The old leader may still be on a CPU, under the tid that the thread had. */
static void excuse_swaps(struct switch_rules *rules, int32_t pid)
{
	for (size_t i = rules->swap_count; i-- > 0;)
		if (rules->swaps[i].pid == pid)
			rules->swaps[i] = rules->swaps[--rules->swap_count];
	for (size_t i = 0; i < rules->count; i++)
		if (rules->cpus[i].next.pid == pid)
			switch_rules_forget(rules, i);
}

static void suspect_others(struct switch_rules *rules, const struct event *event)
{
	const struct task *task = event->subject;

	for (size_t i = 0; task->tid && i < rules->count; i++) {
		struct running *other = &rules->cpus[i];

		if (i == event->stream || !other->is_known || other->next.tid != task->tid ||
		    other->suspect.text[0])
			continue;
		finding_describe(&other->suspect, FINDING_TWO_CPUS, event,
				 "switch to %s, which still runs on CPU %u", task_label(task).text,
				 other->cpu);
		other->suspect_pid = swapping_process(other, task);
	}
}

static void apply_switch(struct switch_rules *rules, struct check *check, const struct event *event)
{
	struct running *running = &rules->cpus[event->stream];
	const struct task *prev = event->prev.task, *next = event->subject;

	if (running->is_known && prev->tid != running->next.tid) {
		finding_describe(&running->suspect, FINDING_SWITCH, event,
				 "switch from %s, but the last one was to %s",
				 task_label(prev).text, running->next.label.text);
		running->suspect_pid = swapping_process(running, prev);
	} else if (running->phase == CPU_DOWN) {
		finding_describe(&running->suspect, FINDING_SWITCH, event,
				 "switch to %s, but the CPU is offline", task_label(next).text);
		running->suspect_pid = 0;
	}
	if (running->suspect.text[0])
		confirm(rules, check, running);
	check->switches += running->is_known;
	suspect_others(rules, event);

	running->is_known = true;
	running->cpu = event->cpu;
	running->prev_tid = prev->tid;
	running->next.tid = next->tid;
	running->next.pid = next->pid;
	running->next.label = task_label(next);
}

/* The kernel hides one switch of a CPU that stops: its last, from migration/N to the idle task. */
static void apply_hotplug(struct switch_rules *rules, struct check *check,
			  const struct event *event)
{
	struct running *running = &rules->cpus[event->hotplug->stream];
	const char *last = running->next.label.text;

	if (event->type->kind == EVENT_CPU_OFFLINE && running->phase == CPU_STOPPING) {
		if (running->is_known && *last != '?' && strstr(last, "migration/") != last)
			findings_report(&check->findings, FINDING_SWITCH, event,
					"CPU %u is offline, but its last switch was to %s",
					running->cpu, last);
		/* No later switch may come to confirm it. */
		if (running->suspect.text[0])
			confirm(rules, check, running);
	}
	running->phase = event->type->kind == EVENT_CPU_STOPPING ? CPU_STOPPING :
			 event->type->kind == EVENT_CPU_OFFLINE	 ? CPU_DOWN :
								   CPU_UP;
	if (event->type->kind != EVENT_CPU_OFFLINE && event->type->kind != EVENT_CPU_STARTING)
		return;
	/* Probes may yet see the last task, as after any switch. */
	running->prev_tid = running->next.tid;
	running->next.tid = 0;
	running->next.pid = 0;
	running->next.label = task_label(&(struct task){});
}

static void switch_rules_apply(struct switch_rules *rules, struct check *check,
			       const struct event *event)
{
	struct running *running = &rules->cpus[event->stream];
	const struct task *task = event->task;

	if (event_is_hotplug(event) && event->hotplug)
		apply_hotplug(rules, check, event);
	if (event->type->kind == EVENT_EXEC && event_number(event, ROLE_OLD_TID) != task->tid) {
		excuse_swaps(rules, task->tid);
	} else if (event->type->kind == EVENT_SWITCH) {
		apply_switch(rules, check, event);
	} else if (task->tid == running->next.tid) {
		running->prev_tid = task->tid;
	} else if (running->is_known && task->tid != running->prev_tid &&
		   (task->tid || running->phase != CPU_STOPPING) && !running->suspect.text[0]) {
		finding_describe(&running->suspect, FINDING_SWITCH, event,
				 "%s of %s, but the last switch was to %s", event->type->name,
				 task_label(task).text, running->next.label.text);
		running->suspect_pid = swapping_process(running, task);
	}
}

/* A CPU's end and its start are recorded on another, so a gap on any may hide them. */
static void switch_rules_forget_stopped(struct switch_rules *rules)
{
	for (size_t i = 0; i < rules->count; i++) {
		const enum cpu_phase phase = rules->cpus[i].phase;

		if (phase != CPU_UP)
			switch_rules_forget(rules, i);
		/* Its own events will tell when that is over. */
		if (phase == CPU_STOPPING)
			rules->cpus[i].phase = phase;
	}
}

/* Reports what no exec has explained, and frees @rules. */
static void switch_rules_finish(struct switch_rules *rules, struct check *check)
{
	for (size_t i = 0; i < rules->swap_count; i++)
		findings_add(&check->findings, &rules->swaps[i].finding);
	free(rules->cpus);
}

/*
 * Entries and exits pair up. They are followed by task, even those of interrupts: an interrupt ends
 * on the task that it began on, and under PREEMPT_RT a softirq is preempted with its task.
 */

/* Within one task and one of these, entries do not nest. */
enum pair_class {
	PAIR_NONE,
	PAIR_SYSCALL,
	PAIR_VECTOR,
	PAIR_IRQ,
	PAIR_SOFTIRQ,
	PAIR_SOFT_TIMER,
	PAIR_HARD_TIMER,
	PAIR_CLASSES
};

/* A task's latest event of one class. */
struct pair_state {
	uint64_t sequence; /* its place in the timeline, or 0 */
	const struct event_type *entry; /* its type, if it is an entry */
	int64_t number; /* which syscall or interrupt */
};

static const struct {
	enum pair_class class;
	bool is_entry;
} ends[EVENT_KINDS] = {
	[EVENT_SYS_ENTER] = { PAIR_SYSCALL, true },
	[EVENT_SYS_EXIT] = { PAIR_SYSCALL, false },
	[EVENT_VECTOR_ENTRY] = { PAIR_VECTOR, true },
	[EVENT_VECTOR_EXIT] = { PAIR_VECTOR, false },
	[EVENT_IRQ_ENTRY] = { PAIR_IRQ, true },
	[EVENT_IRQ_EXIT] = { PAIR_IRQ, false },
	[EVENT_SOFTIRQ_ENTRY] = { PAIR_SOFTIRQ, true },
	[EVENT_SOFTIRQ_EXIT] = { PAIR_SOFTIRQ, false },
	[EVENT_HRTIMER_ENTRY] = { PAIR_SOFT_TIMER, true },
	[EVENT_HRTIMER_EXIT] = { PAIR_SOFT_TIMER, false },
};

static int pair_rules_init(struct pair_rules *rules, size_t types)
{
	rules->tasks.size = PAIR_CLASSES * sizeof(struct pair_state);
	rules->is_paired = calloc(types, sizeof(*rules->is_paired));
	return rules->is_paired ? 0 : -ENOMEM;
}

static const char *name_of(const struct event *event)
{
	bool is_syscall = ends[event->type->kind].class == PAIR_SYSCALL;

	return is_syscall && event->syscall.name ? event->syscall.name : event->type->name;
}

static void apply_entry(struct pair_rules *rules, struct check *check, const struct event *event,
			const struct pair_state *last)
{
	if (last && last->entry && rules->is_paired[last->entry->index])
		findings_report(&check->findings, FINDING_PAIR, event,
				"%s enters %s, but its last %s had no exit",
				task_label(event->task).text, name_of(event), last->entry->name);
}

static void apply_exit(struct pair_rules *rules, struct check *check, const struct event *event,
		       const struct pair_state *last)
{
	bool is_syscall = event->type->kind == EVENT_SYS_EXIT;

	if (!last)
		return;
	if (last->entry &&
	    (is_syscall ? event->has_duration : last->number == event_number(event, ROLE_NUMBER))) {
		rules->is_paired[last->entry->index] = true;
		rules->is_paired[event->type->index] = true;
		check->pairs++;
	} else if (!last->entry && event_has_failed(event)) {
		check->refused++;
	} else if (rules->is_paired[event->type->index]) {
		findings_report(&check->findings, FINDING_PAIR, event,
				"%s returns from %s, which it had not entered",
				task_label(event->task).text, name_of(event));
	}
}

/* An interrupt controller's handler may run those of the interrupts behind it. */
static bool is_chained(const struct event *event, const struct pair_state *last)
{
	return ends[event->type->kind].class == PAIR_IRQ && last && last->entry &&
	       last->number != event_number(event, ROLE_NUMBER);
}

static void forget_task(struct pair_rules *rules, const struct task *task)
{
	void *states = task_map_find(&rules->tasks, task);

	if (states)
		task_map_remove(&rules->tasks, states);
}

/* @last_gap: the place in the timeline up to which events of any task may be missing. */
static int pair_rules_apply(struct pair_rules *rules, struct check *check,
			    const struct event *event, uint64_t last_gap)
{
	enum event_kind kind = event->type->kind;
	enum pair_class class = ends[kind].class;
	struct pair_state *states, *last;

	if (kind == EVENT_EXIT || event_is_last_switch(event))
		forget_task(rules, event->task);
	if (class == PAIR_NONE ||
	    (class == PAIR_SYSCALL ? rules->lacks_syscalls : rules->lacks_irq))
		return 0;
	if (class == PAIR_SOFT_TIMER && event->context == CONTEXT_IRQ)
		class = PAIR_HARD_TIMER;
	states = task_map_get(&rules->tasks, event->task);
	if (!states)
		return -ENOMEM;
	last = states[class].sequence > last_gap ? &states[class] : NULL;
	if (is_chained(event, last))
		return 0;
	if (ends[kind].is_entry)
		apply_entry(rules, check, event, last);
	else
		apply_exit(rules, check, event, last);
	states[class] = (struct pair_state){
		.sequence = event->sequence,
		.entry = ends[kind].is_entry ? event->type : NULL,
		.number = event_number(event, ROLE_NUMBER),
	};
	return 0;
}

static void pair_rules_finish(struct pair_rules *rules)
{
	map_release(&rules->tasks.values);
	free(rules->is_paired);
}

/* What a stream has held so far. */
struct stream_count {
	uint64_t events; /* its events, and those that its losses stand for */
	uint64_t time; /* that of the latest */
};

/* A check under way. */
struct checker {
	struct check *check; /* its outcome */
	struct timeline *timeline; /* what is checked */
	const struct source *source; /* where that comes from */
	struct stream_count *streams; /* one for each of the source's */
	struct switch_rules switches; /* the rules about switches */
	struct pair_rules pairs; /* those about entries and exits */
	/* The place in the timeline up to which events of any task may be missing. */
	uint64_t last_gap;
	bool lacks_sched; /* whether a change of event list has left out that group */
};

static void check_stream(struct checker *checker, const struct event *event)
{
	struct stream_count *stream = &checker->streams[event->stream];
	struct findings *findings = &checker->check->findings;

	if (event->time < stream->time)
		findings_report(findings, FINDING_TIME, event,
				"time goes back by %" PRIu64 " ns at %s",
				stream->time - event->time, event->type->name);
	stream->time = event->time;
	/* CPUs start to record one after another. */
	if (!stream->events)
		checker->last_gap = event->sequence - 1;
	if (event->type->kind != EVENT_LOST) {
		stream->events++;
		return;
	}
	stream->events += event->lost.count;
	findings_report(findings, FINDING_LOSS, event, "%s%" PRIu64 " event%s lost (%s)",
			event->lost.is_uncounted ? "at least " : "", event->lost.count,
			event->lost.count == 1 ? "" : "s", event_cause_name(event->lost.cause));
}

static bool lists_group(const struct event *event, const char *group)
{
	struct bytes list = event_bytes(event, ROLE_TEXT);
	char items[1100], item[16];

	snprintf(items, sizeof(items), ",%.*s,", (int)list.size, list.data);
	snprintf(item, sizeof(item), ",%s,", group);
	return strstr(items, item);
}

/* Hooks go one by one after a change of list, and come so before the next. Only these are whole. */
static void follow_change(struct checker *checker, const struct event *event)
{
	checker->lacks_sched = !lists_group(event, "sched");
	checker->pairs.lacks_syscalls = !lists_group(event, "syscalls");
	checker->pairs.lacks_irq = !lists_group(event, "irq");
	checker->last_gap = event->sequence;
	for (size_t i = 0; i < checker->source->stream_count; i++)
		switch_rules_forget(&checker->switches, i);
}

static int check_event(struct checker *checker, const struct event *event)
{
	enum event_kind kind = event->type->kind;

	check_stream(checker, event);
	if (kind == EVENT_RECONFIGURE)
		follow_change(checker, event);
	if (event_ends_gap(event) || timeline_has_gap(checker->timeline))
		switch_rules_forget_stopped(&checker->switches);
	if (kind == EVENT_LOST) {
		checker->last_gap = event->sequence;
		switch_rules_forget(&checker->switches, event->stream);
		return 0;
	}
	if (timeline_has_gap(checker->timeline))
		checker->last_gap = event->sequence;
	if (!checker->lacks_sched)
		switch_rules_apply(&checker->switches, checker->check, event);
	return pair_rules_apply(&checker->pairs, checker->check, event, checker->last_gap);
}

static void check_counts(const struct checker *checker)
{
	for (size_t i = 0; i < checker->source->stream_count; i++) {
		const struct stream *stream = &checker->source->streams[i];
		const struct stream_count *count = &checker->streams[i];
		struct event place = { .cpu = stream->cpu, .time = count->time };

		if (stream->written && stream->written != count->events)
			findings_report(&checker->check->findings, FINDING_COUNT, &place,
					"%" PRIu64 " events were written, but %" PRIu64
					" are recorded or counted as lost",
					stream->written, count->events);
	}
}

static int check_events(struct checker *checker, struct error *error)
{
	const struct event *event;
	int got;

	while ((got = timeline_next(checker->timeline, &event, error)) > 0)
		if (check_event(checker, event))
			return error_no_memory(error);
	if (!got)
		check_counts(checker);
	return got;
}

/**
 * check_timeline() - read a timeline to its end, and find what is wrong with it
 * @check: zeroed; receives the outcome
 * @timeline: the timeline, not read yet
 * @source: its recording
 * @error: describes a failure to read it
 *
 * Return: 0, whatever was found, or a negative errno.
 */
int check_timeline(struct check *check, struct timeline *timeline, const struct source *source,
		   struct error *error)
{
	struct checker checker = {
		.check = check,
		.timeline = timeline,
		.source = source,
		.streams = calloc(source->stream_count + 1, sizeof(*checker.streams)),
	};
	int err;

	if (!checker.streams || switch_rules_init(&checker.switches, source->stream_count) ||
	    pair_rules_init(&checker.pairs, timeline_types(timeline)->count))
		err = error_no_memory(error);
	else
		err = check_events(&checker, error);
	pair_rules_finish(&checker.pairs);
	switch_rules_finish(&checker.switches, check);
	free(checker.streams);
	return err;
}
