// SPDX-License-Identifier: GPL-2.0-only
#include <linux/close_range.h>
#include <linux/sched.h>

#include "base/number.h"
#include "timeline/fd/calls.h"
#include "timeline/fd/descriptors.h"

static uint64_t time_of(const struct status *status, const char *key)
{
	const char *text = status_get(status, key);
	uint64_t time;

	return text && !number_parse(text, 10, &time) && time ? time : UINT64_MAX;
}

/**
 * descriptors_init() - prepare to follow descriptors from the start of a recording
 * @state: all zero
 * @tasks: its tasks
 * @status: its settings
 */
void descriptors_init(struct descriptors *state, struct task_table *tasks,
		      const struct status *status)
{
	state->tasks = tasks;
	state->complete_from = time_of(status, "syscalls_since_ns");
	state->complete_until = time_of(status, "syscalls_until_ns");
}

static void set_table(struct task *task, struct fd_table *table)
{
	fd_table_put(task->fds);
	task->fds = table;
}

static void drop_if_stale(const struct descriptors *state, struct task *task)
{
	if (task->fds && task->fds->since <= state->last_gap)
		set_table(task, NULL);
}

/* A task whose birth was not seen is taken to share with the rest of its process, and no other. */
static int attach(struct descriptors *state, struct task *task, uint64_t now)
{
	struct task *leader;

	drop_if_stale(state, task);
	if (task->fds || task->pid <= 0 || now <= state->last_gap)
		return 0;
	leader = task_table_get(state->tasks, task->pid);
	if (!leader)
		return -ENOMEM;
	if (leader->shares_oddly)
		return 0;
	drop_if_stale(state, leader);
	if (!leader->fds)
		leader->fds = fd_table_create(&state->slots_used, now);
	if (!leader->fds)
		return -ENOMEM;
	if (leader != task) {
		task->fds = leader->fds;
		task->fds->references++;
	}
	return 0;
}

static int note_odd_sharing(struct descriptors *state, const struct task *task)
{
	struct task *leader = task_table_get(state->tasks, task->pid > 0 ? task->pid : task->tid);

	if (!leader)
		return -ENOMEM;
	leader->shares_oddly = true;
	return 0;
}

static int copy_table(struct descriptors *state, struct task *to, const struct event *event,
		      uint64_t before)
{
	struct fd_table *table = fd_table_create(&state->slots_used, event->sequence);

	if (!table)
		return -ENOMEM;
	fd_table_inherit(table, event->task->fds, before, event->type->kind == EVENT_EXEC);
	set_table(to, table);
	return 0;
}

static int apply_fork(struct descriptors *state, const struct event *event)
{
	struct task *parent = event->task, *child = event->subject;
	uint64_t flags = event_number(event, ROLE_FLAGS);

	if (!(flags & CLONE_FILES) != !(flags & CLONE_THREAD) &&
	    (note_odd_sharing(state, parent) || note_odd_sharing(state, child)))
		return -ENOMEM;
	if (!parent->fds)
		return 0;
	if (!(flags & CLONE_FILES))
		return copy_table(state, child, event, parent->syscall.entry.sequence);
	parent->fds->references++;
	set_table(child, parent->fds);
	return 0;
}

static bool has_unshared(const struct event *event)
{
	const uint64_t *args = event->syscall.args;

	if (!args || event_number(event, ROLE_RESULT))
		return false;
	if (event->syscall.signature->effect == EFFECT_UNSHARE)
		return args[0] & CLONE_FILES;
	return event->syscall.signature->effect == EFFECT_CLOSE_RANGE &&
	       (args[2] & CLOSE_RANGE_UNSHARE);
}

static int apply_return(struct descriptors *state, struct event *event)
{
	if (has_unshared(event)) {
		if (note_odd_sharing(state, event->task))
			return -ENOMEM;
		return event->task->fds ?
			       copy_table(state, event->task, event, event->syscall.entry) :
			       0;
	}
	if (event->task->fds && event->syscall.entry >= event->task->fds->since)
		fd_calls_return(event);
	return 0;
}

/**
 * descriptors_apply() - take an event into account
 * @state: the state
 * @event: a syscall's entry or exit, a fork or an exec
 * @last_gap: the sequence of the last event before which others may be missing; it may be this one
 *
 * Return: 0 or -ENOMEM.
 */
int descriptors_apply(struct descriptors *state, struct event *event, uint64_t last_gap)
{
	struct task *task = event->task;

	if (last_gap > state->last_gap)
		state->last_gap = last_gap;
	if (event->time < state->complete_from || event->time >= state->complete_until)
		state->last_gap = event->sequence;
	if (attach(state, task, event->sequence))
		return -ENOMEM;

	switch (event->type->kind) {
	case EVENT_SYS_ENTER:
		if (task->fds && event->syscall.signature->effect >= EFFECT_OPEN) {
			fd_calls_enter(event);
			state->entering = task;
		}
		return 0;
	case EVENT_SYS_EXIT:
		return event->syscall.signature->effect ? apply_return(state, event) : 0;
	case EVENT_FORK:
		return apply_fork(state, event);
	case EVENT_EXEC:
		task->shares_oddly = false;
		return task->fds ? copy_table(state, task, event, task->syscall.entry.sequence) : 0;
	default:
		return 0;
	}
}

/**
 * descriptors_settle() - finish with the last event, which had to show the state before it
 * @state: the state
 */
void descriptors_settle(struct descriptors *state)
{
	if (state->entering)
		fd_calls_begin(state->entering);
	state->entering = NULL;
}
