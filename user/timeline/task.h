/* SPDX-License-Identifier: GPL-2.0-only */
/* The tasks of a recording, as they are at the timeline's current event. */
#ifndef TIMELINE_TASK_H
#define TIMELINE_TASK_H

#include <sys/queue.h>

#include "base/map.h"
#include "event/copy.h"
#include "event/type.h"
#include "source/source.h"
#include "syscalls/signature.h"
#include "timeline/clock.h"
#include "timeline/fd/table.h"

#define TASK_PID_UNKNOWN (-1)
#define TASK_NAME_SIZE 24
#define TASK_CACHE_SIZE 1024
#define TASK_EXITS_KEPT 4096

enum event_context {
	CONTEXT_TASK,
	CONTEXT_SOFTIRQ,
	CONTEXT_IRQ,
	CONTEXT_NMI,
};

#define CONTEXTS (CONTEXT_NMI + 1)

enum thread_state {
	THREAD_UNKNOWN,
	THREAD_RUNNING,
	THREAD_RUNNABLE,
	THREAD_BLOCKED,
	THREAD_STATES
};

/* An event from which a duration may be measured. There is none if the sequence is 0. */
struct moment {
	uint64_t sequence;
	uint64_t time;
	size_t stream;
};

/* The event that ended a sleep. */
struct wakeup {
	uint64_t sequence; /* its place in the timeline; 0 if there is none */
	/* When it took effect; for one that overtook the switch out, the time of that. */
	uint64_t time;
	uint32_t cpu; /* where, likewise */
	const struct event_type *type;
	int32_t target; /* the CPU that it chose */
	/* Whether the next three, which describe the task that was current, tell the cause. */
	bool has_waker;
	enum event_context context; /* the context there */
	int32_t tid;
	char comm[TASK_NAME_SIZE]; /* its name, or empty */
};

/* With @has_lost_task, the tid of the one that it ran has passed to another. */
struct sched_cpu {
	struct task *current;
	bool has_lost_task;
};

/* What a thread is doing; only timeline/states.c changes it. */
struct sched_state {
	enum thread_state state; /* what it has been doing since @since */
	uint64_t since; /* the end of its last interval */
	uint32_t cpu; /* where it runs, ran or is to run; UINT32_MAX if that is not known */
	struct sched_cpu *runs_on; /* that CPU while it is running, else NULL */
	uint64_t birth; /* the sequence of the event that began its life, or 0 */
	struct moment left; /* its latest switch out */
	enum thread_state left_as; /* the state in which that left it, even within a gap */
	struct wakeup wakeup; /* what has ended its latest sleep, or is about to */
	bool is_asleep; /* whether it blocked at @left, and no event since has woken it or run it */
	bool is_woken_early; /* whether @wakeup may have found it on a CPU, and has yet to act */
	bool is_wait_whole; /* whether it became runnable at @since, and no earlier */
	bool is_dead; /* whether its life is over */

	LIST_ENTRY(task) link; /* its place among the known, unless @state is THREAD_UNKNOWN */
};

/* The call that a thread is in. @file, @path and @data are kept only if its exit will need them. */
struct open_syscall {
	struct moment entry;
	int64_t nr;
	uint32_t abi;
	bool has_execed; /* which changes the number that it exits with */
	bool lacks_path;
	const struct signature *signature;
	uint64_t args[SYSCALL_ARGUMENTS];
	struct open_file *file;
	struct saved path;
	struct saved data;
};

struct nesting;

/* One thread, or a CPU's idle task. */
struct task {
	int32_t tid; /* 0 for an idle task */
	int32_t pid; /* its process, or TASK_PID_UNKNOWN */
	/* Differs between any two tasks of a recording, even if their tids do not. */
	uint64_t serial;
	uint64_t born; /* its birth as the source states it; 0 if unknown */
	bool is_named; /* whether @comm is known */
	bool is_compat; /* where syscalls do not say so, whether it is known to have 32 bits */
	bool has_exited;
	bool is_seen; /* whether any event has involved it */
	char comm[TASK_NAME_SIZE]; /* its name: untrusted bytes, ended by a NUL */
	struct open_syscall syscall; /* the call that it is in */
	struct fd_table *fds; /* its descriptors, or NULL; use event_fd_name() */
	/* For a leader, whether its process may not have exactly one table to itself. */
	bool shares_oddly;
	struct sched_state sched; /* what it is doing */
	struct nesting *nesting; /* the calls and spans that it is inside, or NULL */
};

/**
 * struct task_table - all zero is an empty one
 * @tasks: by tid
 * @cache: those lately used, by the low bits of their tids
 * @serials: serials given out
 * @names: the source's entries, by rising time, with @since in ns
 * @name_count: how many
 * @next_name: the first that does not hold yet
 * @exits: the latest tasks to exit, which may still have events to come
 * @exit_count: all that have exited
 */
struct task_table {
	struct map tasks;
	struct task *cache[TASK_CACHE_SIZE];
	uint64_t serials;
	struct ktracer_task *names;
	size_t name_count;
	size_t next_name;
	struct {
		int32_t tid;
		uint64_t serial;
	} exits[TASK_EXITS_KEPT];
	size_t exit_count;
};

/* A task as a sentence names it, such as "sh/147"; untrusted bytes. */
struct task_label {
	char text[40];
};

struct task_label task_label(const struct task *task);
int task_table_init(struct task_table *table, const struct source *source, struct clock *clock,
		    struct error *error);
int task_table_advance(struct task_table *table, uint64_t time);
struct task *task_table_find(const struct task_table *table, int32_t tid);
struct task *task_table_get(struct task_table *table, int32_t tid);
void task_table_renew(struct task_table *table, struct task *task);
void task_table_retire(struct task_table *table, const struct task *task);
void task_table_release(struct task_table *table);
void task_clear_syscall(struct task *task);
void task_release(struct task *task);
void task_destroy(struct task *task);
void task_set_name(struct task *task, struct bytes name);
void task_name_for_program(struct task *task, struct bytes path);

static inline const char *task_name(const struct task *task)
{
	return task->is_named ? task->comm : NULL;
}

#endif
