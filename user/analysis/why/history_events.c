// SPDX-License-Identifier: GPL-2.0-only
/* What each event adds to a history. */
#include <stdio.h>
#include <sys/param.h>

#include "analysis/why/history.h"
#include "base/units.h"
#include "timeline/census.h"

/* Shorter sleeps are too many to have their files named. */
#define NAMED_NS (100 * NSEC_PER_USEC)
/* Without sched_wakeup, how long a waking is taken to need to reach a queue. */
#define ENQUEUE_NS (100 * NSEC_PER_USEC)

static void begin(struct actor *actor, enum activity activity, enum purpose purpose, uint64_t time)
{
	actor->open.activity = activity;
	actor->open.purpose = purpose;
	actor->open.from = time;
	actor->open.file = NULL;
	actor->open.goes_on = false;
}

/* A task that runs, though no switch to it was seen, has a past that is not known. */
static void see_running(struct history *history, struct actor *actor, uint64_t time)
{
	if (actor->open.activity == ACTIVITY_RUNNING)
		return;
	actor->open.activity = ACTIVITY_UNKNOWN;
	history_push(history, actor, time);
	begin(actor, ACTIVITY_RUNNING, PURPOSE_OTHER, time);
}

/* Ends a sleep at its waking. That can come before the switch out, and then the sleep is empty. */
static void end_sleep(struct history *history, struct actor *actor, const struct task *task,
		      uint64_t now)
{
	struct segment *open = &actor->open;
	uint64_t woken = actor->woken ?: now;
	const struct open_file *file;

	if (!actor->woken)
		open->waking = (struct waking){ .cause = CAUSE_UNKNOWN };
	file = open->has_fd && woken > open->from + NAMED_NS ?
		       fd_table_find(task->fds, open->object) :
		       NULL;
	open->file = file ? history_text(history, file->name, file->size) : NULL;
	history_push(history, actor, woken);
	begin(actor, ACTIVITY_QUEUED, PURPOSE_CPU, open->from);
	open->object = actor->ready > open->from ? actor->ready : open->from + ENQUEUE_NS;
}

static void note_prio(struct actor *actor, const struct event *event, enum role role)
{
	actor->has_prio = type_has(event->type, role);
	actor->prio = event_number(event, role);
}

static void switch_out(struct history *history, struct actor *actor, const struct event *event)
{
	const struct open_syscall *call = &event->prev.task->syscall;
	const char *state = event->prev.state;
	struct segment *open = &actor->open;

	see_running(history, actor, event->time);
	note_prio(actor, event, ROLE_OLD_PRIO);
	open->syscall = call->entry.sequence ? call->signature->name : NULL;
	open->is_chosen = filter_run_has_task(&history->pass->filter, event->prev.task);
	open->stream = event->stream;
	if (*state == 'R') {
		begin(actor, ACTIVITY_QUEUED, PURPOSE_CPU, event->time);
		open->object = event->time;
		open->has_fd = false;
	} else if (event_is_last_switch(event)) {
		begin(actor, ACTIVITY_UNKNOWN, PURPOSE_REST, event->time);
	} else {
		begin(actor, ACTIVITY_BLOCKED, habits_purpose(&actor->habits, state), event->time);
		open->object = actor->habits.object;
		open->has_fd = open->syscall && actor->habits.has_fd;
	}
}

static void switch_in(struct history *history, struct actor *actor, const struct event *event)
{
	struct segment *open = &actor->open;

	note_prio(actor, event, ROLE_PRIO);
	open->is_chosen = filter_run_has_task(&history->pass->filter, event->subject);
	open->stream = event->stream;
	if (open->activity == ACTIVITY_BLOCKED)
		end_sleep(history, actor, event->subject, event->time);
	if (open->activity != ACTIVITY_QUEUED)
		open->activity = ACTIVITY_UNKNOWN;
	history_push(history, actor, event->time);
	begin(actor, ACTIVITY_RUNNING, PURPOSE_OTHER, event->time);
	actor->woken = 0;
	actor->ready = 0;
}

static void add_turn(struct history *history, size_t stream, struct actor *actor, uint64_t from)
{
	struct cpu_history *cpu = &history->cpus[stream];

	cpu->turns[cpu->turn_count++ % history->turns_kept] = (struct turn){ from, actor };
}

static int see_switch(struct history *history, struct actor *next, const struct event *event)
{
	struct actor *prev = history_actor(history, event->prev.task);

	if (!prev)
		return -ENOMEM;
	if (!history->cpus[event->stream].turn_count)
		add_turn(history, event->stream, prev, 0);
	add_turn(history, event->stream, next, event->time);
	if (prev->tid)
		switch_out(history, prev, event);
	if (next->tid)
		switch_in(history, next, event);
	return 0;
}

/* A dead CPU's last task left it unseen. Until the first switch after its start, it runs none. */
static void see_hotplug(struct history *history, const struct cpu_life *cpu)
{
	uint64_t count = history->cpus[cpu->stream].turn_count;
	const struct turn *last = history_turn(history, cpu->stream, count - 1);
	uint64_t end = count ? MAX(last->from, cpu->seen) : 0;

	if (count && !last->actor)
		return;
	if (count && last->actor->open.activity == ACTIVITY_RUNNING)
		begin(last->actor, ACTIVITY_UNKNOWN, PURPOSE_REST, end);
	add_turn(history, cpu->stream, NULL, end);
}

/* The task that an interrupt came to has no part in what the interrupt does. */
static void see_waking(struct history *history, struct actor *current, struct actor *actor,
		       const struct event *event)
{
	struct waking *waking = &actor->open.waking;

	if (event->type->kind != EVENT_WAKING)
		actor->ready = event->time;
	if (event->type->kind == EVENT_WAKEUP && history->pass->counts[EVENT_WAKING])
		return;
	if (!actor->last && actor->open.activity == ACTIVITY_UNKNOWN)
		begin(actor, ACTIVITY_BLOCKED, PURPOSE_REST, 0);
	actor->woken = event->time;
	if (event->context == CONTEXT_TASK && current->tid)
		*waking = (struct waking){ .by = current, .cause = CAUSE_TASK };
	else
		*waking = history->cpus[event->stream].handlers[event->context];
	if (waking->cause == CAUSE_UNKNOWN)
		waking->cause = CAUSE_INTERRUPT;
	if (waking->by)
		waking->by_last = waking->by->last;
}

static void see_migration(struct history *history, struct actor *actor, const struct event *event)
{
	const struct source *source = history->pass->source;
	int64_t from = event_number(event, ROLE_OLD_CPU);

	/* A waking chooses a CPU before the task is on any queue. */
	if (actor->open.activity == ACTIVITY_BLOCKED && actor->ready > actor->open.from)
		end_sleep(history, actor, event->subject, event->time);
	if (actor->open.activity != ACTIVITY_QUEUED)
		return;
	for (size_t i = 0; i < source->stream_count; i++)
		if (source->streams[i].cpu == from)
			actor->open.stream = i;
	actor->open.goes_on = true;
	history_push(history, actor, event->time);
	actor->open.goes_on = false;
	/* No event says when it gets there, and one that is throttled is not moved. */
	actor->open.object = UINT64_MAX;
}

static struct waking softirq_waking(struct cpu_history *cpu, const struct event *event)
{
	const char *name = labels_find(event->type->labels, event_number(event, ROLE_NUMBER));
	struct actor *receiver = cpu->receiver;

	if (!name)
		return (struct waking){};
	if (strstr(name, "TIMER"))
		return (struct waking){ .cause = CAUSE_TIMER };
	if (strcmp(name, "NET_RX") != 0 || !receiver)
		return (struct waking){ .source = name, .cause = CAUSE_INTERRUPT };
	cpu->receiver = NULL;
	return (struct waking){ .by = receiver, .cause = CAUSE_TASK };
}

static void see_handler(struct history *history, struct actor *current, const struct event *event)
{
	struct cpu_history *cpu = &history->cpus[event->stream];
	struct waking *handler = &cpu->handlers[event->context];
	const char *name;
	struct bytes text;

	switch (event->type->kind) {
	case EVENT_HRTIMER_ENTRY:
		*handler = (struct waking){ .cause = CAUSE_TIMER };
		break;
	case EVENT_IRQ_ENTRY:
		text = event_bytes(event, ROLE_TEXT);
		*handler = (struct waking){ .source = history_text(history, text.data, text.size),
					    .cause = CAUSE_INTERRUPT };
		break;
	case EVENT_SOFTIRQ_ENTRY:
		*handler = softirq_waking(cpu, event);
		break;
	case EVENT_SOFTIRQ_RAISE:
		name = labels_find(event->type->labels, event_number(event, ROLE_NUMBER));
		if (name && !strcmp(name, "NET_RX") && event->context != CONTEXT_SOFTIRQ)
			cpu->receiver = event->context == CONTEXT_TASK && current->tid ? current :
											 NULL;
		break;
	default:
		*handler = (struct waking){};
		break;
	}
}

static int see_stack(struct history *history, struct actor *actor, const struct event *event)
{
	struct stack stack = stack_of(history->pass->source, event);
	struct stack_node *node = stack_tree_add(&history->stacks, &history->stacks.root, &stack);
	struct segment *segment = history_segment(history, actor->last);

	if (!node)
		return -ENOMEM;
	if (event->type->kind == EVENT_SAMPLE) {
		history->samples[history->sample_count++ % HISTORY_SAMPLES] =
			(struct glimpse){ event->time, actor, node };
		return 0;
	}
	/* The wait is the task's latest segments, with no running between them. */
	while (segment) {
		struct segment *before = history_segment(history, segment->previous);

		segment->stack = node;
		segment = before && before->to == segment->from && !before->stack ? before : NULL;
	}
	return 0;
}

static void see_policy(struct history *history, struct actor *actor, const struct event *event)
{
	struct bytes mask = event_bytes(event, ROLE_AFFINITY);
	struct units_text cpus = units_cpu_list(mask.data, mask.size);

	actor->has_policy = true;
	actor->policy = event_number(event, ROLE_POLICY);
	actor->priority = event_number(event, ROLE_PRIO);
	actor->nice = event_number(event, ROLE_NICE);
	actor->affinity = history_text(history, cpus.text, strlen(cpus.text));
}

static int see_subject(struct history *history, struct actor *current, const struct event *event)
{
	struct actor *subject = history_actor(history, event->subject);

	if (!subject)
		return -ENOMEM;
	switch (event->type->kind) {
	case EVENT_SWITCH:
		return see_switch(history, subject, event);
	case EVENT_WAKING:
	case EVENT_WAKEUP:
	case EVENT_WAKEUP_NEW:
		see_waking(history, current, subject, event);
		return 0;
	case EVENT_MIGRATE:
		see_migration(history, subject, event);
		return 0;
	case EVENT_FORK:
		subject->is_target = current->is_target;
		return 0;
	case EVENT_POLICY:
		see_policy(history, subject, event);
		return 0;
	default:
		return 0;
	}
}

/* To be given every event, whether or not it passes the filters. Returns 0 or -ENOMEM. */
int history_see(struct history *history, const struct event *event)
{
	struct actor *current;

	if (history->pass->last_gap == event->sequence)
		history_note_gap(history, history->now, event->time);
	history->now = event->time;
	if (!event->task)
		return 0;
	current = history_actor(history, event->task);
	if (!current)
		return -ENOMEM;
	if (current->tid && !current->last && current->open.activity == ACTIVITY_UNKNOWN)
		see_running(history, current, event->time);
	if (event->subject)
		return see_subject(history, current, event);

	switch (event->type->kind) {
	case EVENT_SYS_ENTER:
	case EVENT_SYS_EXIT:
		current->is_target = true;
		habits_see(&current->habits, event);
		return 0;
	case EVENT_MARK:
		habits_see(&current->habits, event);
		return 0;
	case EVENT_SAMPLE:
	case EVENT_OFFCPU:
		current->is_target = true;
		return see_stack(history, current, event);
	case EVENT_IRQ_ENTRY:
	case EVENT_IRQ_EXIT:
	case EVENT_SOFTIRQ_RAISE:
	case EVENT_SOFTIRQ_ENTRY:
	case EVENT_SOFTIRQ_EXIT:
	case EVENT_HRTIMER_ENTRY:
	case EVENT_HRTIMER_EXIT:
		see_handler(history, current, event);
		return 0;
	case EVENT_CPU_OFFLINE:
	case EVENT_CPU_STARTING:
		if (event->hotplug)
			see_hotplug(history, event->hotplug);
		return 0;
	default:
		return 0;
	}
}

static void take_from_census(struct history *history, struct actor *actor,
			     const struct census_task *task)
{
	struct stack_node *node = &history->stacks.root;

	if (!actor->has_policy) {
		actor->has_policy = true;
		actor->policy = task->policy;
		actor->priority = task->priority;
		actor->nice = task->nice;
		actor->affinity = history_text(history, task->affinity, strlen(task->affinity));
	}
	for (size_t i = task->frame_count; i-- > 0;) {
		const struct stack_frame *frame = &task->frames[i];

		node = stack_tree_push(&history->stacks, node,
				       frame->is_kernel ? FRAME_KIND_KERNEL : FRAME_KIND_USER,
				       frame->function, frame->file);
	}
	actor->open.stack = task->frame_count ? node : NULL;
}

/* Ends the waits that outlast the recording. Returns 0 or -ENOMEM. */
int history_finish(struct history *history)
{
	struct actor *actor = NULL;
	struct census census = {};
	int err = census_load(&census, history->pass->source, CENSUS_END);

	while (!err && (actor = task_map_next(&history->actors, actor))) {
		const struct census_task *task = census_find(&census, actor->tid);
		struct segment *open = &actor->open;

		if (task && !strcmp(task->comm, actor->comm))
			take_from_census(history, actor, task);
		if (open->activity == ACTIVITY_BLOCKED && actor->woken > open->from) {
			open->has_fd = false;
			end_sleep(history, actor, NULL, history->now);
		}
		open->waking = (struct waking){ .cause = CAUSE_NEVER };
		if (open->activity == ACTIVITY_BLOCKED || open->activity == ACTIVITY_QUEUED)
			history_push(history, actor, history->now);
	}
	census_release(&census);
	return err;
}
