/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading every task from /proc, for the notes that timeline/proc_tasks.h parses. */
#ifndef CAPTURE_ROLL_CALL_H
#define CAPTURE_ROLL_CALL_H

#include "source/ktr/writer.h"

/**
 * struct roll_entry - one thread
 * @tid: its id
 * @pid: its process
 * @is_target: whether the recording is of it; true until roll_call_narrow()
 * @sp: its user's stack pointer if it is blocked, else 0
 * @pc: likewise, where it will go on
 * @fields: its line, from the field that says whether it is a kernel thread
 */
struct roll_entry {
	int32_t tid;
	int32_t pid;
	bool is_target;
	uint64_t sp;
	uint64_t pc;
	char *fields;
};

/**
 * struct roll_call - all zero is one that was not taken
 * @began: when, in ns of CLOCK_MONOTONIC
 * @ended: when the last task had been read
 * @entries: with the threads of a process together
 * @count: how many
 */
struct roll_call {
	uint64_t began;
	uint64_t ended;
	struct roll_entry *entries;
	size_t count;
};

void roll_call_take(struct roll_call *call);
void roll_call_narrow(struct roll_call *call, struct ktracer_task *tasks, size_t count);
int roll_call_save(const struct roll_call *call, bool is_end, struct ktr_writer *writer,
		   struct error *error);
void roll_call_release(struct roll_call *call);

#endif
