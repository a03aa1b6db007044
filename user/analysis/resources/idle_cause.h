/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What ended an idle period. A halted CPU takes its interrupt before the event that ends the
 * period, and one in MWAIT after it, so all that it does until it next idles or switches counts.
 */
#ifndef ANALYSIS_RESOURCES_IDLE_CAUSE_H
#define ANALYSIS_RESOURCES_IDLE_CAUSE_H

#include "timeline/event.h"

/**
 * struct idle_cause - all zero is one that is not known; the texts are untrusted
 * @interrupt: the first interrupt
 * @timer: the function of the timer that woke the task, or else of the one that it ran
 * @serial: the first task that it woke, or else the one that the CPU went on to; or 0
 * @tid: that task's
 * @comm: likewise
 */
struct idle_cause {
	char interrupt[48];
	char timer[80];
	uint64_t serial;
	int32_t tid;
	char comm[28];
};

/**
 * struct idle_inquiry - the search for one cause; all zero starts it
 * @cause: what is known, but for the timer's name
 * @timer: that timer's function, or 0
 * @running: the function of the timer that is running, or 0
 * @irq: the first interrupt's number, or -1 for one of the CPU's own
 * @is_settled: whether nothing later can be part of the cause
 * @is_chosen: whether there is a task, and the filters choose it
 */
struct idle_inquiry {
	struct idle_cause cause;
	uint64_t timer;
	uint64_t running;
	int64_t irq;
	bool is_settled;
	bool is_chosen;
};

struct filter_run;

void idle_inquiry_add(struct idle_inquiry *inquiry, const struct event *event,
		      const struct filter_run *filter);
const struct idle_cause *idle_inquiry_end(struct idle_inquiry *inquiry, struct source *source);

#endif
