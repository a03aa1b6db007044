/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading every task from /proc, for the notes that timeline/proc_tasks.h parses. */
#ifndef CAPTURE_TASK_LIST_H
#define CAPTURE_TASK_LIST_H

#include "source/ktr/writer.h"

/**
 * struct listed_task - one thread
 * @tid: its id
 * @pid: its process
 * @is_target: whether the recording is of it; true until task_list_narrow()
 * @sp: its user's stack pointer if it is blocked, else 0
 * @pc: likewise, where it will go on
 * @fields: its line, from the field that says whether it is a kernel thread
 */
struct listed_task {
	int32_t tid;
	int32_t pid;
	bool is_target;
	uint64_t sp;
	uint64_t pc;
	char *fields;
};

/**
 * struct task_list - all zero is one that was not taken
 * @began: when, in ns of CLOCK_MONOTONIC
 * @ended: when the last task had been read
 * @entries: with the threads of a process together
 * @count: how many
 */
struct task_list {
	uint64_t began;
	uint64_t ended;
	struct listed_task *entries;
	size_t count;
};

void task_list_take(struct task_list *list);
void task_list_narrow(struct task_list *list, struct ktracer_task *tasks, size_t count);
int task_list_save(const struct task_list *list, bool is_end, struct ktr_writer *writer,
		   struct error *error);
void task_list_release(struct task_list *list);

#endif
