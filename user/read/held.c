// SPDX-License-Identifier: GPL-2.0-only
/* Entries that wait for their exits. */
#include <stdlib.h>

#include "read/held.h"

/**
 * struct held_call - an entry, with copies of all that it points to
 * @tid: its thread's tid now, which an exec may have changed
 * @entry: the event
 * @task: its task, as it was named then
 * @args: its registers
 * @files: what each of those referred to then, if taken as a descriptor
 * @fds: a table of just @files, made if the entry is shown
 * @hh: its place in the set
 * @data: its bytes
 */
struct held_call {
	int32_t tid;
	struct event entry;
	struct task task;
	uint64_t args[SYSCALL_ARGUMENTS];
	struct open_file *files[SYSCALL_ARGUMENTS];
	struct fd_table fds;
	UT_hash_handle hh;
	char data[];
};

static void free_call(struct held_call *call)
{
	if (!call)
		return;
	for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
		open_file_put(call->files[i]);
	free(call->fds.slots);
	free(call);
}

static struct held_call *find_call(const struct held_calls *held, int32_t tid)
{
	struct held_call *call;

	HASH_FIND(hh, held->calls, &tid, sizeof(tid), call);
	return call;
}

static struct held_call *take_call(struct held_calls *held, int32_t tid)
{
	struct held_call *call = find_call(held, tid);

	if (call)
		HASH_DEL(held->calls, call);
	return call;
}

static int put_call(struct held_calls *held, struct held_call *call, int32_t tid)
{
	free_call(take_call(held, tid));
	call->tid = tid;
	HASH_ADD(hh, held->calls, tid, sizeof(call->tid), call);
	if (call->hh.tbl)
		return 0;
	free_call(call);
	return -ENOMEM;
}

/**
 * held_calls_add() - keep an entry, in place of any earlier one of its thread
 * @held: the set
 * @entry: the timeline's current event
 *
 * Return: 0 or -ENOMEM.
 */
int held_calls_add(struct held_calls *held, const struct event *entry)
{
	size_t size = entry->size > entry->type->size ? entry->size : entry->type->size;
	struct held_call *call = malloc(sizeof(*call) + size);
	const struct task *task = entry->task;

	if (!call)
		return -ENOMEM;
	*call = (struct held_call){
		.entry = *entry,
		.task = { .tid = task->tid, .pid = task->pid, .is_named = task->is_named },
	};
	memcpy(call->task.comm, task->comm, sizeof(task->comm));
	memcpy(call->data, entry->data, size);
	for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++) {
		call->args[i] = entry->syscall.args[i];
		call->files[i] = open_file_get(fd_table_find(task->fds, call->args[i]));
	}
	call->task.fds = &call->fds;
	call->entry.task = &call->task;
	call->entry.data = call->data;
	call->entry.syscall.args = call->args;
	call->entry.syscall.path = event_bytes(&call->entry, ROLE_PATH);
	call->entry.syscall.data = event_bytes(&call->entry, ROLE_DATA);
	return put_call(held, call, task->tid);
}

/* For want of memory the descriptors go unnamed. */
static void make_fd_table(struct held_call *call)
{
	size_t count = 0;

	for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
		if (call->files[i] && count <= (uint32_t)call->args[i])
			count = (uint32_t)call->args[i] + 1;
	call->fds.slots = count ? calloc(count, sizeof(*call->fds.slots)) : NULL;
	if (!call->fds.slots)
		return;
	call->fds.count = count;
	for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
		if (call->files[i])
			call->fds.slots[(uint32_t)call->args[i]].file = call->files[i];
}

/**
 * held_calls_find() - get the entry of an exit
 * @held: the set
 * @event: the timeline's current event
 *
 * Return: the entry, valid until held_calls_advance(); NULL if none was kept, or for other events.
 */
const struct event *held_calls_find(struct held_calls *held, const struct event *event)
{
	struct held_call *call;

	if (event->type->kind != EVENT_SYS_EXIT)
		return NULL;
	call = find_call(held, event->task->tid);
	if (!call || call->entry.sequence != event->syscall.entry)
		return NULL;
	if (!call->fds.slots)
		make_fd_table(call);
	return &call->entry;
}

/**
 * held_calls_advance() - drop or move the entry that an event ends or gives a new tid
 * @held: the set
 * @event: the timeline's current event, once it has been shown
 */
void held_calls_advance(struct held_calls *held, const struct event *event)
{
	struct held_call *call;

	switch (event->type->kind) {
	case EVENT_SYS_EXIT:
	case EVENT_EXIT:
		free_call(take_call(held, event->task->tid));
		break;
	case EVENT_EXEC:
		call = take_call(held, event_number(event, ROLE_OLD_TID));
		/* If this fails, the exit is shown alone. */
		if (call)
			put_call(held, call, event->subject->tid);
		break;
	default:
		break;
	}
}

void held_calls_release(struct held_calls *held)
{
	struct held_call *call = held->calls, *next;

	HASH_CLEAR(hh, held->calls);
	for (; call; call = next) {
		next = call->hh.next;
		free_call(call);
	}
}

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
