// SPDX-License-Identifier: GPL-2.0-only
/* Each switch starts from the task that the last one ended on, and no task runs on two CPUs. */
#include <stdlib.h>

#include "check/rules.h"

/**
 * struct running - what a CPU's last switch says
 * @is_known: whether there has been one since the CPU's last gap
 * @phase: what the events say of it; this is not the timeline's opinion, which is to be checked
 * @cpu: the CPU
 * @next: the task switched to
 * @next.tid: its tid
 * @next.pid: its process
 * @next.label: its name and tid
 * @prev_tid: the task switched from, which is current until the stacks have been switched
 * @suspect: a finding that holds unless the CPU's events end, or have a gap, before its next switch
 * @suspect_pid: the process whose exec would explain it, or 0
 */
struct running {
	bool is_known;
	enum cpu_phase phase;
	uint32_t cpu;
	struct {
		int32_t tid;
		int32_t pid;
		struct task_label label;
	} next;
	int32_t prev_tid;
	struct finding suspect;
	int32_t suspect_pid;
};

int switch_rules_init(struct switch_rules *rules, size_t streams)
{
	rules->cpus = calloc(streams + 1, sizeof(*rules->cpus));
	rules->count = streams;
	return rules->cpus ? 0 : -ENOMEM;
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

void switch_rules_apply(struct switch_rules *rules, struct check *check, const struct event *event)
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

void switch_rules_forget(struct switch_rules *rules, size_t stream)
{
	rules->cpus[stream].is_known = false;
	rules->cpus[stream].phase = CPU_UP;
	rules->cpus[stream].suspect.text[0] = '\0';
}

/* A CPU's end and its start are recorded on another, so a gap on any may hide them. */
void switch_rules_forget_stopped(struct switch_rules *rules)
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
void switch_rules_finish(struct switch_rules *rules, struct check *check)
{
	for (size_t i = 0; i < rules->swap_count; i++)
		findings_add(&check->findings, &rules->swaps[i].finding);
	free(rules->cpus);
}
