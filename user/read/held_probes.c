// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "read/held_probes.h"

/* Some entries never get their return. Past either limit, the oldest are dropped. */
#define MOST_HELD 32768
#define LARGEST_HELD 8192

/**
 * struct held_probe - an event, with copies of all that it points to
 * @key: from key_of()
 * @event: the event
 * @task: its task, as it was named then
 * @hh: its place in the set
 * @data: its bytes
 */
struct held_probe {
	uint64_t key;
	struct event event;
	struct task task;
	UT_hash_handle hh;
	char data[];
};

static uint64_t key_of(uint64_t entry, enum event_kind kind)
{
	return 2 * entry + (kind == EVENT_STACK);
}

static struct held_probe *find(const struct held_probes *held, const struct event *event,
			       enum event_kind kind)
{
	uint64_t key = key_of(event_entry(event), kind);
	struct held_probe *probe;

	HASH_FIND(hh, held->events, &key, sizeof(key), probe);
	return probe;
}

static void drop(struct held_probes *held, struct held_probe *probe)
{
	if (!probe)
		return;
	HASH_DEL(held->events, probe);
	free(probe);
}

static bool awaits_return(const struct event *event)
{
	const struct stack_owner *owner = &event->stack;

	if (event->type->kind != EVENT_STACK)
		return event->type->kind == EVENT_CALL_ENTER;
	return owner->sequence &&
	       (owner->type->kind == EVENT_CALL_ENTER || owner->type->kind == EVENT_SYS_ENTER);
}

/**
 * held_probes_add() - keep an event, if it is of a kind that a return may bring back
 * @held: the set
 * @event: the timeline's current event
 *
 * Return: 0 or -ENOMEM.
 */
int held_probes_add(struct held_probes *held, const struct event *event)
{
	size_t size = event->size > event->type->size ? event->size : event->type->size;
	enum event_kind kind = event->type->kind;
	const struct task *task = event->task;
	struct held_probe *probe;

	if (!awaits_return(event) || size > LARGEST_HELD)
		return 0;
	probe = malloc(sizeof(*probe) + size);
	if (!probe)
		return -ENOMEM;
	*probe = (struct held_probe){
		.key = key_of(kind == EVENT_STACK ? event->stack.sequence : event->sequence, kind),
		.event = *event,
		.task = { .tid = task->tid, .pid = task->pid, .is_named = task->is_named },
	};
	memcpy(probe->task.comm, task->comm, sizeof(task->comm));
	memcpy(probe->data, event->data, size);
	probe->event.task = &probe->task;
	probe->event.data = probe->data;
	HASH_ADD(hh, held->events, key, sizeof(probe->key), probe);
	if (!probe->hh.tbl) {
		free(probe);
		return -ENOMEM;
	}
	if (HASH_COUNT(held->events) > MOST_HELD)
		drop(held, held->events);
	return 0;
}

/**
 * held_probes_find() - get what was kept for a return
 * @held: the set
 * @event: the timeline's current event
 * @kind: EVENT_CALL_ENTER or EVENT_STACK
 *
 * Return: that event, valid until held_probes_advance(); or NULL.
 */
const struct event *held_probes_find(const struct held_probes *held, const struct event *event,
				     enum event_kind kind)
{
	const struct held_probe *probe = held->events ? find(held, event, kind) : NULL;

	return probe ? &probe->event : NULL;
}

/* Drops what was kept for the timeline's current event, once that has been shown. */
void held_probes_advance(struct held_probes *held, const struct event *event)
{
	if (!event_entry(event))
		return;
	drop(held, find(held, event, EVENT_CALL_ENTER));
	drop(held, find(held, event, EVENT_STACK));
}

void held_probes_release(struct held_probes *held)
{
	struct held_probe *probe = held->events, *next;

	HASH_CLEAR(hh, held->events);
	for (; probe; probe = next) {
		next = probe->hh.next;
		free(probe);
	}
}
