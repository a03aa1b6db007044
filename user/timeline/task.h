/* SPDX-License-Identifier: GPL-2.0-only */
/* The tasks of a recording, as they are at the timeline's current event. */
#ifndef TIMELINE_TASK_H
#define TIMELINE_TASK_H

/* A table that cannot grow leaves the new task out, in place of ending the program. */
#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "event/copy.h"
#include "source/source.h"
#include "syscalls/signature.h"
#include "timeline/clock.h"
#include "timeline/fd/table.h"

#define TASK_PID_UNKNOWN (-1)
#define TASK_CACHE_SIZE 1024
#define TASK_EXITS_KEPT 4096

/**
 * struct moment - an event from which a duration may be measured
 * @sequence: its place in the timeline, from 1; 0 if there is no such event
 * @time: its time
 * @stream: its stream
 */
struct moment {
	uint64_t sequence;
	uint64_t time;
	size_t stream;
};

/**
 * struct open_syscall - the call that a thread is in
 * @entry: its entry
 * @nr: its number
 * @abi: an enum ktracer_syscall_abi
 * @has_execed: whether it has replaced the program, which changes the number that it exits with
 * @lacks_path: whether its entry has no path
 * @signature: what its arguments mean
 * @args: its registers
 * @file: what its first argument referred to, if the exit will need that
 * @path: its path, likewise
 * @data: its other copy, likewise
 */
struct open_syscall {
	struct moment entry;
	int64_t nr;
	uint32_t abi;
	bool has_execed;
	bool lacks_path;
	const struct signature *signature;
	uint64_t args[SYSCALL_ARGUMENTS];
	struct open_file *file;
	struct saved path;
	struct saved data;
};

struct nesting;

/**
 * struct task - one thread, or a CPU's idle task
 * @tid: 0 for an idle task
 * @pid: its process, or TASK_PID_UNKNOWN
 * @serial: differs between any two tasks of a recording, even if their tids do not
 * @born: its birth as the source states it; 0 if unknown
 * @is_named: whether @comm is known
 * @is_seen: whether any event has involved it
 * @comm: its name: untrusted bytes, ended by a NUL
 * @syscall: the call that it is in
 * @fds: its descriptors, or NULL; use event_fd_name()
 * @shares_oddly: for a leader, whether its process may not have exactly one table to itself
 * @runnable: since when it has waited for a CPU
 * @nesting: the calls and spans that it is inside, or NULL
 * @hh: its place in the table
 */
struct task {
	int32_t tid;
	int32_t pid;
	uint64_t serial;
	uint64_t born;
	bool is_named;
	bool is_seen;
	char comm[24];
	struct open_syscall syscall;
	struct fd_table *fds;
	bool shares_oddly;
	struct moment runnable;
	struct nesting *nesting;
	UT_hash_handle hh;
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
	struct task *tasks;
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
struct task *task_table_get(struct task_table *table, int32_t tid);
void task_table_renew(struct task_table *table, struct task *task);
void task_table_retire(struct task_table *table, const struct task *task);
void task_table_release(struct task_table *table);
void task_clear_syscall(struct task *task);
void task_release(struct task *task);
void task_set_name(struct task *task, struct bytes name);
void task_name_for_program(struct task *task, struct bytes path);

static inline const char *task_name(const struct task *task)
{
	return task->is_named ? task->comm : NULL;
}

#endif
