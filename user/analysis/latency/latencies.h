/* SPDX-License-Identifier: GPL-2.0-only */
/* Histograms by name, such as syscall:read. */
#ifndef ANALYSIS_LATENCY_LATENCIES_H
#define ANALYSIS_LATENCY_LATENCIES_H

#include "analysis/latency/histogram.h"

/* Further names of a kind share one row, so that a span named for each request fills no memory. */
#define LATENCY_NAMES_MAX 32768
#define LATENCY_OTHERS "(others)"

/**
 * enum latency_kind - what a row measures, and what its full name is
 * @LATENCY_SYSCALL: syscall:NAME
 * @LATENCY_CALL: call:NAME, a function of the kernel or of a program
 * @LATENCY_SPAN: span:NAME
 * @LATENCY_RUNQUEUE: runqueue, the waits of all threads for a CPU; its name is empty
 * @LATENCY_TASK_RUNQUEUE: runqueue:COMM, those of the threads of one name
 * @LATENCY_KINDS: how many kinds there are
 */
enum latency_kind {
	LATENCY_SYSCALL,
	LATENCY_CALL,
	LATENCY_SPAN,
	LATENCY_RUNQUEUE,
	LATENCY_TASK_RUNQUEUE,
	LATENCY_KINDS
};

/**
 * struct latency - one row; it has at least one sample
 * @kind: what it measures
 * @full_name: untrusted bytes
 * @name: the part of that after the colon
 * @histogram: its samples
 */
struct latency {
	enum latency_kind kind;
	const char *full_name;
	const char *name;
	struct histogram histogram;
};

struct latency_entry;

/**
 * struct latencies - all zero is an empty set
 * @entries: by kind, and then by name
 * @rows: in the order of their making, or of latencies_sort()
 * @count: how many
 * @capacity: how many @rows can hold
 * @watch: is shown each sample as it is added, and returns 0 or -ENOMEM; or NULL
 * @watch_context: for @watch
 */
struct latencies {
	struct latency_entry *entries[LATENCY_KINDS];
	struct latency **rows;
	size_t count;
	size_t capacity;
	int (*watch)(void *context, const struct latency *row, const struct sample *sample);
	void *watch_context;
};

const char *latency_prefix(enum latency_kind kind);
int latencies_add(struct latencies *latencies, enum latency_kind kind, const char *name,
		  const struct sample *sample);
const struct latency *latencies_find(const struct latencies *latencies, enum latency_kind kind,
				     const char *name);
void latencies_sort(struct latencies *latencies);
void latencies_release(struct latencies *latencies);

#endif
