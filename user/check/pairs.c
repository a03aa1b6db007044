// SPDX-License-Identifier: GPL-2.0-only
/*
 * Entries and exits pair up. They are followed by task, even those of interrupts: an interrupt ends
 * on the task that it began on, and under PREEMPT_RT a softirq is preempted with its task.
 */
#include <stdlib.h>

#include "check/rules.h"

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

/**
 * struct pair_state - a task's latest event of one class
 * @sequence: its place in the timeline, or 0
 * @entry: its type, if it is an entry
 * @number: which syscall or interrupt
 */
struct pair_state {
	uint64_t sequence;
	const struct event_type *entry;
	int64_t number;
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

int pair_rules_init(struct pair_rules *rules, size_t types)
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
int pair_rules_apply(struct pair_rules *rules, struct check *check, const struct event *event,
		     uint64_t last_gap)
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

void pair_rules_finish(struct pair_rules *rules)
{
	task_map_release(&rules->tasks);
	free(rules->is_paired);
}
