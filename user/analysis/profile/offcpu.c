// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/offcpu.h"

/* Every wait ends in these, so they would have all the self time and say nothing. */
static bool is_scheduler(const char *name)
{
	return !strcmp(name, "__schedule") || !strcmp(name, "schedule") ||
	       strstr(name, "_sched_switch");
}

static struct stack_node *without_scheduler(struct stack_node *node)
{
	while (node->function->kind == FRAME_KIND_KERNEL && is_scheduler(node->function->name))
		node = node->parent;
	return node;
}

static int add_waker(struct offcpu *offcpu, const struct event *event)
{
	struct offcpu_waker wanted = { .key.context = event->wait.waker_context }, *waker;

	snprintf(wanted.key.woken, sizeof(wanted.key.woken), "%s",
		 task_name(event->task) ?: STACK_UNKNOWN);
	if (wanted.key.context == CONTEXT_TASK) {
		wanted.key.tid = event->wait.waker ? event->wait.waker->tid :
						     event_number(event, ROLE_WAKER);
		if (event->wait.waker && event->wait.waker->is_named)
			snprintf(wanted.key.comm, sizeof(wanted.key.comm), "%s",
				 event->wait.waker->comm);
	}
	waker = tally_get(&offcpu->wakers, &wanted.key);
	if (!waker)
		return -ENOMEM;
	waker->count++;
	waker->total += event->duration;
	return 0;
}

/* The event carries its own start, so a gap during the wait takes nothing from it. */
static int add_wait(struct offcpu *offcpu, struct source *source, const struct event *event)
{
	struct stack_node *node = stack_tree_task(&offcpu->tree, task_name(event->task));
	struct stack stack = stack_of(source, event);

	node = stack_tree_add(&offcpu->tree, node, &stack);
	if (!node)
		return -ENOMEM;
	stack_tree_charge(&offcpu->tree, without_scheduler(node), event->duration);
	if (*event->wait.state == 'R')
		offcpu->preempted += event->duration;
	return event->wait.woken ? add_waker(offcpu, event) : 0;
}

static int add_open_wait(struct stack_tree *tree, const struct open_wait *wait)
{
	const struct proc_task *task = wait->task;
	struct stack_node *node = stack_tree_task(tree, task->comm);

	if (task->is_cut)
		node = stack_tree_push(tree, node, FRAME_KIND_CUT, STACK_CUT, "");
	for (size_t i = task->frame_count; i--;)
		node = stack_tree_push(tree, node,
				       task->frames[i].is_kernel ? FRAME_KIND_KERNEL :
								   FRAME_KIND_USER,
				       task->frames[i].function, task->frames[i].file);
	if (!node)
		return -ENOMEM;
	stack_tree_charge(tree, node, wait->duration);
	return 0;
}

static int compare_wakers(const void *left, const void *right)
{
	const struct offcpu_waker *a = left, *b = right;

	return tally_rising(b->total, a->total) ?: memcmp(&a->key, &b->key, sizeof(a->key));
}

int offcpu_init(struct offcpu *offcpu, struct pass *pass)
{
	*offcpu = (struct offcpu){};
	offcpu->wakers = TALLY_OF(struct offcpu_waker);
	return open_waits_init(&offcpu->open, pass->source);
}

int offcpu_see(struct offcpu *offcpu, struct pass *pass, const struct event *event)
{
	int got;

	open_waits_see(&offcpu->open, pass, event);
	if (event->type->kind == EVENT_OFFCPU && pass->passes && event->has_duration)
		return add_wait(offcpu, pass->source, event);
	got = pass->source->tracer->gives_waits ? 0 :
						  switch_waits_see(&offcpu->switches, pass, event);
	return got > 0 ? add_wait(offcpu, pass->source, &offcpu->switches.ended) : got;
}

int offcpu_finish(struct offcpu *offcpu, struct pass *pass)
{
	struct open_waits *open = &offcpu->open;

	open_waits_finish(open, pass);
	for (size_t i = 0; i < open->count; i++)
		if (open->waits[i].duration && add_open_wait(&offcpu->tree, &open->waits[i]))
			return -ENOMEM;
	stack_tree_sort(&offcpu->tree);
	tally_sort(&offcpu->wakers, compare_wakers);
	return 0;
}

/**
 * offcpu_read() - gather all the waits of a recording
 * @offcpu: receives them; to be released even on failure
 * @pass: the recording, not read yet
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int offcpu_read(struct offcpu *offcpu, struct pass *pass, struct error *error)
{
	const struct event *event;
	int err;

	if (offcpu_init(offcpu, pass))
		return error_no_memory(error);
	while ((err = pass_next(pass, &event, error)) > 0)
		if (offcpu_see(offcpu, pass, event))
			return error_no_memory(error);
	if (!err && offcpu_finish(offcpu, pass))
		return error_no_memory(error);
	return err;
}

void offcpu_release(struct offcpu *offcpu)
{
	switch_waits_release(&offcpu->switches);
	open_waits_release(&offcpu->open);
	tally_release(&offcpu->wakers);
	stack_tree_release(&offcpu->tree);
}
