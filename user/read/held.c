// SPDX-License-Identifier: GPL-2.0-only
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
