/* SPDX-License-Identifier: GPL-2.0-only */
/* Limits for a child that hands untrusted input to a library which trusts it. */
#ifndef SOURCE_GUARD_H
#define SOURCE_GUARD_H

#include <sys/types.h>

#include "base/error.h"

/* The child's exit status. */
enum guard_verdict {
	GUARD_SAFE,
	GUARD_CRASHES,
	GUARD_SLOW,
	GUARD_LARGE
};

/* Seconds are of CPU time, so that a busy machine fails no good input. */
struct guard {
	const char *library;
	const char *verb; /* for messages: what the library does */
	const char *pronoun; /* "it" or "them", for the input */
	int (*progress)(void); /* a counter, read in a signal handler; may be NULL */
	int stall_seconds; /* while that stands still */
	int total_seconds; /* 0 for no limit */
	int growth_mib;
};

/* In the child: enforces the limits, ends it quietly if it faults, and closes standard error. */
void guard_start(const struct guard *guard);
/* In the child: ends it if its memory has grown too much. */
void guard_check_growth(void);
/* Waits for a child to end. If SIGCHLD is ignored, it is taken to have crashed. */
enum guard_verdict guard_wait(pid_t child);
/* Says what the library did with the input @name, and returns -EBADMSG. */
int guard_explain(const struct guard *guard, enum guard_verdict verdict, const char *name,
		  struct error *error);
/* Runs @work in a child. Returns 0 if that comes to no harm, or a negative errno. */
int guard_try(const struct guard *guard, void (*work)(void *data), void *data, const char *name,
	      struct error *error);

#endif
