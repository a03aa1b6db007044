/* SPDX-License-Identifier: GPL-2.0-only */
/* The user's stack of a thread that is blocked now, read without stopping it. */
#ifndef CAPTURE_STACKS_BLOCKED_H
#define CAPTURE_STACKS_BLOCKED_H

#include "capture/stacks/mappings.h"
#include "symbols/unwind.h"

#define BLOCKED_STACK_SIZE 65536

/**
 * struct blocked_stack - a walk; all zero at first, and then good for one thread after another
 * @mappings: those of the processes so far, which share their files
 * @pid: the process of the latest thread
 * @unwind: the next frame
 * @result: whether there is one; if not, whether the stack was whole
 * @memory: the top of the stack
 */
struct blocked_stack {
	struct mappings mappings;
	int32_t pid;
	struct unwind unwind;
	enum unwind_result result;
	char memory[BLOCKED_STACK_SIZE];
};

void blocked_stack_start(struct blocked_stack *stack, int32_t pid, uint64_t sp, uint64_t pc);
bool blocked_stack_next(struct blocked_stack *stack, const char **function, const char **file);
void blocked_stack_release(struct blocked_stack *stack);

#endif
