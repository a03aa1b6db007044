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

/* The table is to be released even on failure. */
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

/* Applies those of the source's names that hold by @time. Returns 0 or -ENOMEM. */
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

struct task *task_table_find(const struct task_table *table, int32_t tid)
{
	return map_find(&table->tasks, &tid, sizeof(tid));
}

static struct task *load_task(struct task_table *table, int32_t tid)
{
	struct task *task = map_get(&table->tasks, &tid, sizeof(tid), sizeof(*task));

	if (task && !task->serial) {
		task->tid = tid;
		task_table_renew(table, task);
	}
	return task;
}

/* Finds the task that has a tid now, or makes an unknown one. Returns NULL for want of memory. */
struct task *task_table_get(struct task_table *table, int32_t tid)
{
	struct task **slot = cache_slot(table, tid);

	if (unlikely(!*slot || (*slot)->tid != tid))
		*slot = load_task(table, tid);
	return *slot;
}

/* Makes a task's tid stand for a new task. */
void task_table_renew(struct task_table *table, struct task *task)
{
	task_destroy(task);
	*task = (struct task){
		.tid = task->tid,
		.pid = TASK_PID_UNKNOWN,
		.serial = ++table->serials,
		.sched.cpu = UINT32_MAX,
	};
}

/* Notes that @task is exiting, and frees one that exited long ago. */
void task_table_retire(struct task_table *table, const struct task *task)
{
	size_t slot = table->exit_count++ % TASK_EXITS_KEPT;
	struct task *old = task_table_find(table, table->exits[slot].tid);

	/* Threads that outlive their leader find their descriptors through it. */
	if (old && old != task && old->serial == table->exits[slot].serial &&
	    !(old->tid == old->pid && old->fds && old->fds->references > 1)) {
		task_destroy(old);
		*cache_slot(table, old->tid) = NULL;
		map_remove(&table->tasks, old);
	}
	table->exits[slot].tid = task->tid;
	table->exits[slot].serial = task->serial;
}

void task_table_release(struct task_table *table)
{
	map_for_each(struct task, task, &table->tasks)
		task_destroy(task);
	map_release(&table->tasks);
	free(table->names);
}

/* Frees what a task keeps for the exit of its call. */
void task_clear_syscall(struct task *task)
{
	open_file_put(task->syscall.file);
	task->syscall.file = NULL;
	saved_clear(&task->syscall.path);
	saved_clear(&task->syscall.data);
}

/* Frees a task's descriptors and syscall; it stays valid. */
void task_release(struct task *task)
{
	task_clear_syscall(task);
	fd_table_put(task->fds);
	task->fds = NULL;
}

/* Frees all that it holds. Its state gets no interval: nothing tells when that ended. */
void task_destroy(struct task *task)
{
	task_release(task);
	nesting_free(task->nesting);
	if (task->sched.state != THREAD_UNKNOWN)
		LIST_REMOVE(task, sched.link);
	if (task->sched.runs_on)
		*task->sched.runs_on = (struct sched_cpu){ .has_lost_task = true };
}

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
