// SPDX-License-Identifier: GPL-2.0-only
/* The scheduler's events, and those of a task's life. */
#include <sys/wait.h>

#include "base/units.h"
#include "read/text/print.h"

static const char *state_verb(const char *letters)
{
	switch (letters[0]) {
	case 'R':
		return letters[1] == '+' ? "is preempted" : "stays runnable";
	case 'S':
	case 'I':
		return "sleeps";
	case 'D':
		return "blocks";
	case 'T':
	case 't':
		return "stops";
	case 'x':
	case 'X':
	case 'Z':
		return "is dead";
	case 'P':
		return "parks";
	default:
		return "leaves";
	}
}

/**
 * print_switch() - say why one task leaves the CPU, and how long the next has waited for it
 * @view: the view
 * @event: the event
 */
void print_switch(struct view *view, const struct event *event)
{
	struct output *out = view->out;

	if (event->prev.task->tid) {
		output_string(out, state_verb(event->prev.state));
		output_string(out, " (");
		output_string(out, event->prev.state);
		output_string(out, "); ");
	}
	output_string(out, "switch to ");
	print_task(view, event->subject);
	if (event->has_duration) {
		output_string(out, ", after ");
		units_write_duration(out, event->duration);
		output_string(out, " runnable");
	}
}

/**
 * print_wake() - show the start of a wake-up, or its end on a run queue
 * @view: the view
 * @event: the event
 */
void print_wake(struct view *view, const struct event *event)
{
	enum event_kind kind = event->type->kind;

	if (kind == EVENT_WAKING)
		output_string(view->out, "wakes ");
	else if (kind == EVENT_WAKEUP_NEW)
		output_string(view->out, "starts ");
	print_task(view, event->subject);
	if (kind == EVENT_WAKEUP)
		output_string(view->out, " is runnable");
	output_string(view->out, " on CPU ");
	output_signed(view->out, event_number(event, ROLE_CPU));
}

/**
 * print_migrate() - show a task's move to another CPU
 * @view: the view
 * @event: the event
 */
void print_migrate(struct view *view, const struct event *event)
{
	output_string(view->out, "moves ");
	print_task(view, event->subject);
	output_string(view->out, " from CPU ");
	output_signed(view->out, event_number(event, ROLE_OLD_CPU));
	output_string(view->out, " to CPU ");
	output_signed(view->out, event_number(event, ROLE_CPU));
}

/**
 * print_fork() - show a new process or thread
 * @view: the view
 * @event: the event
 */
void print_fork(struct view *view, const struct event *event)
{
	const struct task *child = event->subject;
	bool is_thread = child->pid != TASK_PID_UNKNOWN && child->pid != child->tid;

	output_string(view->out, is_thread ? "forks thread " : "forks ");
	print_task(view, child);
}

/**
 * print_exec() - show a new program, and the tid that its thread gave up for it
 * @view: the view
 * @event: the event
 */
void print_exec(struct view *view, const struct event *event)
{
	int64_t old_tid = event_number(event, ROLE_OLD_TID);

	output_string(view->out, "executes ");
	print_bytes(view, event_bytes(event, ROLE_TEXT));
	if (old_tid != event->subject->tid) {
		output_string(view->out, ", from thread ");
		output_signed(view->out, old_tid);
	}
}

/**
 * print_exit() - show the end of a task, with its status or signal
 * @view: the view
 * @event: the event
 */
void print_exit(struct view *view, const struct event *event)
{
	int code = event_number(event, ROLE_RESULT);
	struct output *out = view->out;

	if (!type_has(event->type, ROLE_RESULT)) {
		output_string(out, "exits");
	} else if (WIFEXITED(code)) {
		output_string(out, "exits with status ");
		output_unsigned(out, WEXITSTATUS(code));
	} else if (sigabbrev_np(WTERMSIG(code))) {
		output_string(out, "is killed by SIG");
		output_string(out, sigabbrev_np(WTERMSIG(code)));
	} else {
		output_string(out, "is killed by signal ");
		output_unsigned(out, WTERMSIG(code));
	}
}

/**
 * print_rename() - show a task's change of name
 * @view: the view
 * @event: the event
 */
void print_rename(struct view *view, const struct event *event)
{
	output_string(view->out, "renames ");
	print_bytes(view, event_bytes(event, ROLE_OLD_COMM));
	output_char(view->out, '/');
	output_signed(view->out, event->subject->tid);
	output_string(view->out, " to ");
	print_bytes(view, event_bytes(event, ROLE_COMM));
}
