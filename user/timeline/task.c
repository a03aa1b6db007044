// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "timeline/nesting.h"
#include "timeline/task.h"

/* What the kernel's tracer writes for a name that it does not know. */
#define NO_NAME "<...>"

/* Of two names from one moment, the one that is not past comes last, and so prevails. */
static int compare_names(const void *left, const void *right)
{
	const struct ktracer_task *a = left, *b = right;

	if (a->since != b->since)
		return a->since < b->since ? -1 : 1;
	return (int)(b->flags & KTRACER_TASK_PAST) - (int)(a->flags & KTRACER_TASK_PAST);
}

/**
 * task_table_init() - prepare to name a recording's tasks
 * @table: an empty table, to be released even on failure
 * @source: the recording
 * @clock: its clock
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int task_table_init(struct task_table *table, const struct source *source, struct clock *clock,
		    struct error *error)
{
	table->names = calloc(source->task_count + 1, sizeof(*table->names));
	if (!table->names)
		return error_no_memory(error);
	for (size_t i = 0; i < source->task_count; i++) {
		struct ktracer_task *name = &table->names[table->name_count];
		uint64_t since;

		if (source->tasks[i].tid <= 0)
			continue;
		*name = source->tasks[i];
		if (clock_convert(clock, name->since, &since))
			return error_set(error, -EBADMSG, "tasks: the clock has no calibration");
		name->since = since;
		table->name_count++;
	}
	qsort(table->names, table->name_count, sizeof(*table->names), compare_names);
	return 0;
}

/**
 * task_table_advance() - apply those of the source's names that hold by a given time
 * @table: the table
 * @time: the time
 *
 * Return: 0 or -ENOMEM.
 */
int task_table_advance(struct task_table *table, uint64_t time)
{
	while (table->next_name < table->name_count &&
	       table->names[table->next_name].since <= time) {
		const struct ktracer_task *name = &table->names[table->next_name++];
		struct task *task = task_table_get(table, name->tid);

		if (!task)
			return -ENOMEM;
		if (task->born && task->born != name->born)
			task_table_renew(table, task);
		task->born = name->born;
		task->pid = name->pid;
		task_set_name(task, (struct bytes){ name->comm, sizeof(name->comm) });
	}
	return 0;
}

static struct task **cache_slot(struct task_table *table, int32_t tid)
{
	return &table->cache[(uint32_t)tid % TASK_CACHE_SIZE];
}

static struct task *find_task(struct task_table *table, int32_t tid)
{
	struct task *task;

	HASH_FIND(hh, table->tasks, &tid, sizeof(tid), task);
	return task;
}

static struct task *add_task(struct task_table *table, int32_t tid)
{
	struct task *task = calloc(1, sizeof(*task));

	if (!task)
		return NULL;
	task->tid = tid;
	task_table_renew(table, task);
	HASH_ADD(hh, table->tasks, tid, sizeof(tid), task);
	if (!task->hh.tbl) {
		free(task);
		return NULL;
	}
	return task;
}

/**
 * task_table_get() - find the task that has a tid now, or make one of which nothing is known
 * @table: the table
 * @tid: the tid
 *
 * Return: the task, or NULL for want of memory.
 */
struct task *task_table_get(struct task_table *table, int32_t tid)
{
	struct task **slot = cache_slot(table, tid);

	if (unlikely(!*slot || (*slot)->tid != tid))
		*slot = find_task(table, tid) ?: add_task(table, tid);
	return *slot;
}

/**
 * task_table_renew() - make a task's tid stand for a new task
 * @table: the table
 * @task: the task
 */
void task_table_renew(struct task_table *table, struct task *task)
{
	task_release(task);
	nesting_free(task->nesting);
	*task = (struct task){
		.tid = task->tid,
		.pid = TASK_PID_UNKNOWN,
		.serial = ++table->serials,
		.hh = task->hh,
	};
}

/**
 * task_table_retire() - note that a task is exiting, and free one that exited long ago
 * @table: the table
 * @task: the task; it stays valid, but a pointer to any other may not
 */
void task_table_retire(struct task_table *table, const struct task *task)
{
	size_t slot = table->exit_count++ % TASK_EXITS_KEPT;
	struct task *old = find_task(table, table->exits[slot].tid);

	/* Threads that outlive their leader find their descriptors through it. */
	if (old && old != task && old->serial == table->exits[slot].serial &&
	    !(old->tid == old->pid && old->fds && old->fds->references > 1)) {
		task_release(old);
		nesting_free(old->nesting);
		*cache_slot(table, old->tid) = NULL;
		HASH_DEL(table->tasks, old);
		free(old);
	}
	table->exits[slot].tid = task->tid;
	table->exits[slot].serial = task->serial;
}

/**
 * task_table_release() - free what a table holds
 * @table: the table
 */
void task_table_release(struct task_table *table)
{
	struct task *task = table->tasks;

	HASH_CLEAR(hh, table->tasks);
	while (task) {
		struct task *next = task->hh.next;

		task_release(task);
		nesting_free(task->nesting);
		free(task);
		task = next;
	}
	free(table->names);
}

/**
 * task_clear_syscall() - free what a task keeps for the exit of its call
 * @task: the task
 */
void task_clear_syscall(struct task *task)
{
	open_file_put(task->syscall.file);
	task->syscall.file = NULL;
	saved_clear(&task->syscall.path);
	saved_clear(&task->syscall.data);
}

/**
 * task_release() - free a task's descriptors and syscall; it stays valid
 * @task: the task
 */
void task_release(struct task *task)
{
	task_clear_syscall(task);
	fd_table_put(task->fds);
	task->fds = NULL;
}

/**
 * task_set_name() - give a task a name
 * @task: the task
 * @name: the name, which may end at a NUL
 */
void task_set_name(struct task *task, struct bytes name)
{
	size_t size = name.size < sizeof(task->comm) ? name.size : sizeof(task->comm) - 1;

	if (unlikely(size >= strlen(NO_NAME) && *name.data == *NO_NAME) &&
	    !strncmp(name.data, NO_NAME, size))
		return;
	memcpy(task->comm, name.data, size);
	task->comm[size] = '\0';
	task->is_named = true;
}

/* Gives a task the name that the kernel does when it executes @path. */
void task_name_for_program(struct task *task, struct bytes path)
{
	const char *slash = memrchr(path.data, '/', path.size);
	struct bytes name = path;

	if (slash)
		name = (struct bytes){ slash + 1, path.data + path.size - slash - 1 };
	if (name.size >= KTRACER_COMM_SIZE)
		name.size = KTRACER_COMM_SIZE - 1;
	task_set_name(task, name);
}

struct task_label task_label(const struct task *task)
{
	struct task_label label = { "idle" };

	if (task->tid)
		snprintf(label.text, sizeof(label.text), "%s/%d", task_name(task) ?: "?",
			 task->tid);
	return label;
}
