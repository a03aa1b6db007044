/* SPDX-License-Identifier: GPL-2.0-only */
/* Limits for a child that hands untrusted input to a library which trusts it. */
#ifndef SOURCE_GUARD_H
#define SOURCE_GUARD_H

#include <sys/types.h>

/* The ticks count CPU time, so a busy machine fails no good input. */
#define GUARD_TICKS_PER_SECOND 20

/* The child's exit status. */
enum guard_verdict {
	GUARD_SAFE,
	GUARD_CRASHES,
	GUARD_SLOW,
	GUARD_LARGE
};

void guard_start(void (*tick)(int number));
void guard_check_growth(long most_kib);
enum guard_verdict guard_wait(pid_t child);

#endif
