// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/switch_waits.h"

/**
 * struct switch_wait - one task's
 * @start: its switch out; no moment once the wait has ended
 * @state: what that left it in
 * @type: the type of its stack; NULL if none came
 * @stack: the bytes of that event
 * @woken: when it was woken, or 0
 * @waker: who was current there
 * @waker.tid: its id
 * @waker.context: the context there
 * @waker.comm: its name, or empty
 */
struct switch_wait {
	struct moment start;
	char state[STATE_LETTERS_SIZE];
	const struct event_type *type;
	struct saved stack;
	uint64_t woken;
	struct {
		int32_t tid;
		enum event_context context;
		char comm[24];
	} waker;
};

static int begin(struct switch_waits *waits, const struct event *event)
{
	struct switch_wait *wait = task_map_get(&waits->tasks, event->prev.task);

	if (!wait)
		return -ENOMEM;
	saved_clear(&wait->stack);
	*wait = (struct switch_wait){ .start = event_moment(event) };
	memcpy(wait->state, event->prev.state, sizeof(wait->state));
	if (event_is_last_switch(event))
		task_map_remove(&waits->tasks, wait);
	return 0;
}

static bool end(struct switch_waits *waits, const struct pass *pass, const struct event *event)
{
	struct switch_wait *wait = task_map_find(&waits->tasks, event->subject);
	struct event *ended = &waits->ended;
	bool is_whole;

	if (!wait)
		return false;
	is_whole = wait->start.sequence > pass->last_gap && wait->start.time <= event->time;
	wait->start.sequence = 0;
	if (!is_whole || !wait->type ||
	    !filter_run_test_wait(&pass->filter, event, event->time - wait->start.time))
		return false;
	waits->waker.tid = wait->waker.tid;
	waits->waker.is_named = *wait->waker.comm;
	memcpy(waits->waker.comm, wait->waker.comm, sizeof(wait->waker.comm));
	*ended = (struct event){
		.type = wait->type,
		.data = wait->stack.data,
		.size = wait->stack.size,
		.task = event->subject,
		.duration = event->time - wait->start.time,
		.wait = { wait->start.time, wait->woken, &waits->waker, wait->waker.context },
	};
	memcpy(ended->wait.state, wait->state, sizeof(wait->state));
	return true;
}

/* A wakeup may happen on the sleeper's CPU, so it names the waker only if there are no wakings. */
static void wake(struct switch_waits *waits, const struct pass *pass, const struct event *event)
{
	struct switch_wait *wait = task_map_find(&waits->tasks, event->subject);

	if (!wait || wait->woken || *wait->state == 'R' ||
	    (event->type->kind == EVENT_WAKEUP && pass->counts[EVENT_WAKING]))
		return;
	wait->woken = event->time;
	wait->waker.tid = event->task->tid;
	wait->waker.context = event->context;
	memcpy(wait->waker.comm, event->task->comm, sizeof(wait->waker.comm));
}

static int keep_stack(struct switch_waits *waits, const struct event *event)
{
	struct switch_wait *wait = task_map_find(&waits->tasks, event->task);

	if (!wait || !wait->start.sequence || wait->start.sequence != event->stack.sequence)
		return 0;
	saved_set(&wait->stack, (struct bytes){ event->data, event->size });
	wait->type = event->type;
	return wait->stack.data ? 0 : -ENOMEM;
}

/**
 * switch_waits_see() - take every event, whether or not it passes the filters
 * @waits: the waits
 * @pass: the recording
 * @event: its current event
 *
 * Return: 1 if that ends a wait which passes them, and is now in @waits->ended; 0, or -ENOMEM.
 */
int switch_waits_see(struct switch_waits *waits, const struct pass *pass, const struct event *event)
{
	waits->tasks.size = sizeof(struct switch_wait);
	switch (event->type->kind) {
	case EVENT_SWITCH:
		if (event->prev.task->tid && begin(waits, event))
			return -ENOMEM;
		return end(waits, pass, event);
	case EVENT_WAKING:
	case EVENT_WAKEUP:
		wake(waits, pass, event);
		return 0;
	case EVENT_STACK:
		return keep_stack(waits, event);
	default:
		return 0;
	}
}

void switch_waits_release(struct switch_waits *waits)
{
	struct switch_wait *wait = NULL;

	while ((wait = task_map_next(&waits->tasks, wait)))
		saved_clear(&wait->stack);
	task_map_release(&waits->tasks);
}
