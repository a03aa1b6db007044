/* SPDX-License-Identifier: GPL-2.0-only */
/* One event of a timeline, with all that the events before it tell about it. */
#ifndef TIMELINE_EVENT_H
#define TIMELINE_EVENT_H

#include <ktracer/record.h>

#include "symbols/errno_names.h"
#include "timeline/labels.h"
#include "timeline/task.h"
#include "timeline/type.h"

enum event_context {
	CONTEXT_TASK,
	CONTEXT_SOFTIRQ,
	CONTEXT_IRQ,
	CONTEXT_NMI,
};

/* Causes that this version does not know are counted as the first, which none has. */
#define LOST_UNKNOWN 0
#define LOST_CAUSES (KTRACER_LOST_DAMAGED + 1)

/**
 * struct event - valid, with all that it points to, until the next is asked for
 * @type: its type
 * @data: its bytes, padded to the size of its type
 * @size: how many
 * @time: in ns of CLOCK_MONOTONIC
 * @sequence: its place in the timeline, from 1
 * @stream: the index of its stream in the source
 * @cpu: where it happened
 * @context: in what context
 * @task: the current task; NULL for a loss that no record stands for
 * @subject: the task in ROLE_TID, or NULL
 * @has_duration: whether @duration is known for certain
 * @duration: for a return, since the call; for a switch, how long @subject was runnable
 * @syscall: for EVENT_SYS_ENTER and EVENT_SYS_EXIT; a paired exit is described as its entry was
 * @syscall.name: a C identifier, or NULL; for socketcall(), the call that it stands for
 * @syscall.nr: the number
 * @syscall.abi: an enum ktracer_syscall_abi
 * @syscall.entry: for an exit with a duration, the @sequence of its entry
 * @syscall.signature: what its arguments mean; never NULL
 * @syscall.args: its SYSCALL_ARGUMENTS registers; NULL for an exit without a duration
 * @syscall.path: the path that this event has, as timeline/copy.h describes
 * @syscall.data: its other copy, of the type that signature_data_type() gives
 * @syscall.returns_fd: for an exit, whether its result is known to be a new descriptor
 * @lost: for EVENT_LOST
 * @lost.count: events missing
 * @lost.cause: an enum ktracer_lost_cause, or LOST_UNKNOWN
 * @prev: for EVENT_SWITCH
 * @prev.task: the task switched from
 * @prev.state: its state, in the kernel's letters
 */
struct event {
	const struct event_type *type;
	const char *data;
	size_t size;
	uint64_t time;
	uint64_t sequence;
	size_t stream;
	uint32_t cpu;
	enum event_context context;
	struct task *task;
	struct task *subject;
	bool has_duration;
	uint64_t duration;
	union {
		struct {
			const char *name;
			int64_t nr;
			uint32_t abi;
			uint64_t entry;
			const struct signature *signature;
			const uint64_t *args;
			struct bytes path;
			struct bytes data;
			bool returns_fd;
		} syscall;
		struct {
			uint64_t count;
			unsigned int cause;
		} lost;
		struct {
			struct task *task;
			char state[STATE_LETTERS_SIZE];
		} prev;
	};
};

/* A role that the event's type lacks reads as zero. */
static inline int64_t event_number(const struct event *event, enum role role)
{
	return field_number(&event->type->roles[role], event->data);
}

/* A role that the event's type lacks reads as empty. */
static inline struct bytes event_bytes(const struct event *event, enum role role)
{
	struct bytes content;

	field_locate(&event->type->roles[role], event->data, event->size, &content);
	return content;
}

/* What a descriptor refers to at a syscall's entry or exit: untrusted bytes, empty if unknown. */
static inline struct bytes event_fd_name(const struct event *event, int fd)
{
	const struct open_file *file = fd_table_find(event->task->fds, fd);

	return file ? (struct bytes){ file->name, file->size } : (struct bytes){};
}

/* Whether a syscall or a function returned an error. A restart is not one. */
static inline bool event_has_failed(const struct event *event)
{
	enum event_kind kind = event->type->kind;
	int64_t ret = event_number(event, ROLE_RESULT);

	if (kind != EVENT_SYS_EXIT && kind != EVENT_KRETPROBE)
		return false;
	return errno_is_error(ret) && !errno_is_restart(ret);
}

const char *event_context_name(enum event_context context);
const char *event_cause_name(unsigned int cause);
bool event_describe(const struct event *event, struct trace_seq *text);

#endif
