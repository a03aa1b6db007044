/* SPDX-License-Identifier: GPL-2.0-only */
/* The time that went to hard and soft interrupts, by source and by CPU. */
#ifndef ANALYSIS_RESOURCES_INTERRUPTS_H
#define ANALYSIS_RESOURCES_INTERRUPTS_H

#include "analysis/pass.h"
#include "base/map.h"

/**
 * struct interrupt_source - one row
 * @key: its name, in untrusted bytes
 * @count: how often it was served
 * @total: the ns that took; for a softirq, without the hard interrupts inside it
 * @max: the longest of those times
 * @deferred: how often a softirq was left to ksoftirqd
 * @unhandled: how often a handler said that the interrupt was not its own
 */
struct interrupt_source {
	char key[48];
	uint64_t count;
	uint64_t total;
	uint64_t max;
	uint64_t deferred;
	uint64_t unhandled;
};

/**
 * struct open_interrupt - one that is being served
 * @source: its row, or NULL if there is none
 * @sequence: that of its entry
 * @start: its time, moved on by what has interrupted it since
 */
struct open_interrupt {
	struct interrupt_source *source;
	uint64_t sequence;
	uint64_t start;
};

/**
 * struct interrupt_cpu - one CPU
 * @hard: the hard interrupt that it is in
 * @soft: the softirq
 * @total: the ns that it spent in both
 */
struct interrupt_cpu {
	struct open_interrupt hard;
	struct open_interrupt soft;
	uint64_t total;
};

/**
 * struct interrupts - those that pass the filters
 * @sources: rows of struct interrupt_source; once finished, by falling total. A count may be 0.
 * @cpus: one for each stream
 */
struct interrupts {
	struct map sources;
	struct interrupt_cpu *cpus;
};

void interrupts_name(const struct event *event, char *name, size_t size);
int interrupts_init(struct interrupts *interrupts, const struct pass *pass);
int interrupts_see(struct interrupts *interrupts, const struct pass *pass,
		   const struct event *event);
void interrupts_finish(struct interrupts *interrupts);
void interrupts_release(struct interrupts *interrupts);

static inline bool interrupts_are_recorded(const struct pass *pass)
{
	return pass->counts[EVENT_IRQ_EXIT] || pass->counts[EVENT_VECTOR_EXIT] ||
	       pass->counts[EVENT_SOFTIRQ_EXIT];
}

#endif
