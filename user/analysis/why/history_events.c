// SPDX-License-Identifier: GPL-2.0-only
/* What each event adds to a history. */
#include <stdio.h>
#include <sys/param.h>

#include "analysis/why/history.h"
#include "base/units.h"
#include "timeline/proc_tasks.h"

/* Shorter sleeps are too many to have their files named. */
#define NAMED_NS (100 * NSEC_PER_USEC)
/* Without sched_wakeup, how long a waking is taken to need to reach a queue. */
#define ENQUEUE_NS (100 * NSEC_PER_USEC)

static void begin(struct task_history *task, enum activity activity, enum purpose purpose,
		  uint64_t time)
{
	task->open.activity = activity;
	task->open.purpose = purpose;
	task->open.from = time;
	task->open.file = NULL;
	task->open.goes_on = false;
}

/* A task that runs, though no switch to it was seen, has a past that is not known. */
static void see_running(struct history *history, struct task_history *task, uint64_t time)
{
	if (task->open.activity == ACTIVITY_RUNNING)
		return;
	task->open.activity = ACTIVITY_UNKNOWN;
	history_push(history, task, time);
	begin(task, ACTIVITY_RUNNING, PURPOSE_OTHER, time);
}

/* Ends a sleep at its waking. That can come before the switch out, and then the sleep is empty. */
static void end_sleep(struct history *history, struct task_history *task, const struct task *live,
		      uint64_t now)
{
	struct segment *open = &task->open;
	uint64_t woken = task->woken ?: now;
	const struct open_file *file;

	if (!task->woken)
		open->waking = (struct wake_cause){ .cause = CAUSE_UNKNOWN };
	file = open->has_fd && woken > open->from + NAMED_NS ?
		       fd_table_find(live->fds, open->object) :
		       NULL;
	open->file = file ? history_text(history, file->name, file->size) : NULL;
	history_push(history, task, woken);
	begin(task, ACTIVITY_QUEUED, PURPOSE_CPU, open->from);
	open->object = task->ready > open->from ? task->ready : open->from + ENQUEUE_NS;
}

static void note_prio(struct task_history *task, const struct event *event, enum role role)
{
	task->has_prio = type_has(event->type, role);
	task->prio = event_number(event, role);
}

static void switch_out(struct history *history, struct task_history *task,
		       const struct event *event)
{
	const struct open_syscall *call = &event->prev.task->syscall;
	const char *state = event->prev.state;
	struct segment *open = &task->open;

	see_running(history, task, event->time);
	note_prio(task, event, ROLE_OLD_PRIO);
	open->syscall = call->entry.sequence ? call->signature->name : NULL;
	open->is_chosen = filter_run_has_task(&history->pass->filter, event->prev.task);
	open->stream = event->stream;
	if (*state == 'R') {
		begin(task, ACTIVITY_QUEUED, PURPOSE_CPU, event->time);
		open->object = event->time;
		open->has_fd = false;
	} else if (event_is_last_switch(event)) {
		begin(task, ACTIVITY_UNKNOWN, PURPOSE_REST, event->time);
	} else {
		begin(task, ACTIVITY_BLOCKED, habits_purpose(&task->habits, state), event->time);
		open->object = task->habits.object;
		open->has_fd = open->syscall && task->habits.has_fd;
	}
}

static void switch_in(struct history *history, struct task_history *task, const struct event *event)
{
	struct segment *open = &task->open;

	note_prio(task, event, ROLE_PRIO);
	open->is_chosen = filter_run_has_task(&history->pass->filter, event->subject);
	open->stream = event->stream;
	if (open->activity == ACTIVITY_BLOCKED)
		end_sleep(history, task, event->subject, event->time);
	if (open->activity != ACTIVITY_QUEUED)
		open->activity = ACTIVITY_UNKNOWN;
	history_push(history, task, event->time);
	begin(task, ACTIVITY_RUNNING, PURPOSE_OTHER, event->time);
	task->woken = 0;
	task->ready = 0;
}

static void add_slice(struct history *history, size_t stream, struct task_history *task,
		      uint64_t from)
{
	struct cpu_history *cpu = &history->cpus[stream];

	cpu->slices[cpu->slice_count++ % history->slices_kept] = (struct time_slice){ from, task };
}

static int see_switch(struct history *history, struct task_history *next, const struct event *event)
{
	struct task_history *prev = history_task(history, event->prev.task);

	if (!prev)
		return -ENOMEM;
	if (!history->cpus[event->stream].slice_count)
		add_slice(history, event->stream, prev, 0);
	add_slice(history, event->stream, next, event->time);
	if (prev->tid)
		switch_out(history, prev, event);
	if (next->tid)
		switch_in(history, next, event);
	return 0;
}

/* A dead CPU's last task left it unseen. Until the first switch after its start, it runs none. */
static void see_hotplug(struct history *history, const struct cpu_life *cpu)
{
	uint64_t count = history->cpus[cpu->stream].slice_count;
	const struct time_slice *last = history_slice(history, cpu->stream, count - 1);
	uint64_t end = count ? MAX(last->from, cpu->seen) : 0;

	if (count && !last->task)
		return;
	if (count && last->task->open.activity == ACTIVITY_RUNNING)
		begin(last->task, ACTIVITY_UNKNOWN, PURPOSE_REST, end);
	add_slice(history, cpu->stream, NULL, end);
}

/* The task that an interrupt came to has no part in what the interrupt does. */
static void see_waking(struct history *history, struct task_history *current,
		       struct task_history *task, const struct event *event)
{
	struct wake_cause *waking = &task->open.waking;

	if (event->type->kind != EVENT_WAKING)
		task->ready = event->time;
	if (event->type->kind == EVENT_WAKEUP && history->pass->counts[EVENT_WAKING])
		return;
	if (!task->last && task->open.activity == ACTIVITY_UNKNOWN)
		begin(task, ACTIVITY_BLOCKED, PURPOSE_REST, 0);
	task->woken = event->time;
	if (event->context == CONTEXT_TASK && current->tid)
		*waking = (struct wake_cause){ .by = current, .cause = CAUSE_TASK };
	else
		*waking = history->cpus[event->stream].handlers[event->context];
	if (waking->cause == CAUSE_UNKNOWN)
		waking->cause = CAUSE_INTERRUPT;
	if (waking->by)
		waking->by_last = waking->by->last;
}

static void see_migration(struct history *history, struct task_history *task,
			  const struct event *event)
{
	const struct source *source = history->pass->source;
	int64_t from = event_number(event, ROLE_OLD_CPU);

	/* A waking chooses a CPU before the task is on any queue. */
	if (task->open.activity == ACTIVITY_BLOCKED && task->ready > task->open.from)
		end_sleep(history, task, event->subject, event->time);
	if (task->open.activity != ACTIVITY_QUEUED)
		return;
	for (size_t i = 0; i < source->stream_count; i++)
		if (source->streams[i].cpu == from)
			task->open.stream = i;
	task->open.goes_on = true;
	history_push(history, task, event->time);
	task->open.goes_on = false;
	/* No event says when it gets there, and one that is throttled is not moved. */
	task->open.object = UINT64_MAX;
}

static struct wake_cause softirq_waking(struct cpu_history *cpu, const struct event *event)
{
	const char *name = labels_find(event->type->labels, event_number(event, ROLE_NUMBER));
	struct task_history *receiver = cpu->receiver;

	if (!name)
		return (struct wake_cause){};
	if (strstr(name, "TIMER"))
		return (struct wake_cause){ .cause = CAUSE_TIMER };
	if (strcmp(name, "NET_RX") != 0 || !receiver)
		return (struct wake_cause){ .source = name, .cause = CAUSE_INTERRUPT };
	cpu->receiver = NULL;
	return (struct wake_cause){ .by = receiver, .cause = CAUSE_TASK };
}

static void see_handler(struct history *history, struct task_history *current,
			const struct event *event)
{
	struct cpu_history *cpu = &history->cpus[event->stream];
	struct wake_cause *handler = &cpu->handlers[event->context];
	const char *name;
	struct bytes text;

	switch (event->type->kind) {
	case EVENT_HRTIMER_ENTRY:
		*handler = (struct wake_cause){ .cause = CAUSE_TIMER };
		break;
	case EVENT_IRQ_ENTRY:
		text = event_bytes(event, ROLE_TEXT);
		*handler =
			(struct wake_cause){ .source = history_text(history, text.data, text.size),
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
		*handler = (struct wake_cause){};
		break;
	}
}

static int see_stack(struct history *history, struct task_history *task, const struct event *event)
{
	struct stack stack = stack_of(history->pass->source, event);
	struct stack_node *node = stack_tree_add(&history->stacks, &history->stacks.root, &stack);
	struct segment *segment = history_segment(history, task->last);

	if (!node)
		return -ENOMEM;
	if (event->type->kind == EVENT_SAMPLE) {
		history->samples[history->sample_count++ % HISTORY_SAMPLES] =
			(struct stack_sample){ event->time, task, node };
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

static void see_policy(struct history *history, struct task_history *task,
		       const struct event *event)
{
	struct bytes mask = event_bytes(event, ROLE_AFFINITY);
	struct units_text cpus = units_cpu_list(mask.data, mask.size);

	task->has_policy = true;
	task->policy = event_number(event, ROLE_POLICY);
	task->priority = event_number(event, ROLE_PRIO);
	task->nice = event_number(event, ROLE_NICE);
	task->affinity = history_text(history, cpus.text, strlen(cpus.text));
}

static int see_subject(struct history *history, struct task_history *current,
		       const struct event *event)
{
	struct task_history *subject = history_task(history, event->subject);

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
	struct task_history *current;

	if (history->pass->last_gap == event->sequence)
		history_note_gap(history, history->now, event->time);
	history->now = event->time;
	if (!event->task)
		return 0;
	current = history_task(history, event->task);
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

static void take_from_list(struct history *history, struct task_history *task,
			   const struct proc_task *listed)
{
	struct stack_node *node = &history->stacks.root;

	if (!task->has_policy) {
		task->has_policy = true;
		task->policy = listed->policy;
		task->priority = listed->priority;
		task->nice = listed->nice;
		task->affinity = history_text(history, listed->affinity, strlen(listed->affinity));
	}
	for (size_t i = listed->frame_count; i-- > 0;) {
		const struct stack_frame *frame = &listed->frames[i];

		node = stack_tree_push(&history->stacks, node,
				       frame->is_kernel ? FRAME_KIND_KERNEL : FRAME_KIND_USER,
				       frame->function, frame->file);
	}
	task->open.stack = listed->frame_count ? node : NULL;
}

/* Ends the waits that outlast the recording. Returns 0 or -ENOMEM. */
int history_finish(struct history *history)
{
	struct task_history *task = NULL;
	struct proc_tasks list = {};
	int err = proc_tasks_load(&list, history->pass->source, TASK_LIST_END);

	while (!err && (task = task_map_next(&history->tasks, task))) {
		const struct proc_task *listed = proc_tasks_find(&list, task->tid);
		struct segment *open = &task->open;

		if (listed && !strcmp(listed->comm, task->comm))
			take_from_list(history, task, listed);
		if (open->activity == ACTIVITY_BLOCKED && task->woken > open->from) {
			open->has_fd = false;
			end_sleep(history, task, NULL, history->now);
		}
		open->waking = (struct wake_cause){ .cause = CAUSE_NEVER };
		if (open->activity == ACTIVITY_BLOCKED || open->activity == ACTIVITY_QUEUED)
			history_push(history, task, history->now);
	}
	proc_tasks_release(&list);
	return err;
}
