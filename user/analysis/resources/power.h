/* SPDX-License-Identifier: GPL-2.0-only */
/* How long each CPU was idle and at each frequency, and what ended its idle periods. */
#ifndef ANALYSIS_RESOURCES_POWER_H
#define ANALYSIS_RESOURCES_POWER_H

#include "analysis/pass.h"
#include "base/map.h"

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

/**
 * struct residency - one CPU's time at one level
 * @key: which
 * @key.cpu: the CPU
 * @key.level: an idle state, or a frequency in kHz
 * @key.stream: the CPU's stream
 * @entries: how often it went there
 * @time: the ns that it spent there
 */
struct residency {
	struct {
		uint32_t cpu;
		uint32_t level;
		uint64_t stream;
	} key;
	uint64_t entries;
	uint64_t time;
};

/**
 * struct wakeup - the idle periods that one cause ended
 * @key: the cause
 * @count: how many
 */
struct wakeup {
	struct idle_cause key;
	uint64_t count;
};

/**
 * struct power_cpu - one CPU
 * @idle_known: the ns for which it is known whether it was idle
 * @frequency_known: those for which its frequency is
 * @idle_since: the time of its latest idle event; 0 if that is missing
 * @state: the state in that event
 * @frequency_since: the time of its latest change of frequency; 0 if that may be missing
 * @frequency: in kHz
 * @is_inquiring: whether @inquiry is under way
 * @counts_wakeup: whether the idle period has ended, and the filters choose that end
 * @inquiry: into the end of its latest idle period
 */
struct power_cpu {
	uint64_t idle_known;
	uint64_t frequency_known;
	uint64_t idle_since;
	uint32_t state;
	uint64_t frequency_since;
	uint32_t frequency;
	bool is_inquiring;
	bool counts_wakeup;
	struct idle_inquiry inquiry;
};

/**
 * struct power - the result
 * @pass: the recording
 * @cpus: by stream
 * @idle: struct residency, by CPU and state
 * @frequencies: struct residency, by CPU and frequency
 * @wakeups: struct wakeup, the most frequent first
 * @time: the ns of the recording that the filters choose
 */
struct power {
	struct pass *pass;
	struct power_cpu *cpus;
	struct map idle;
	struct map frequencies;
	struct map wakeups;
	uint64_t time;
};

int power_analyse(struct power *power, struct pass *pass, struct error *error);
void power_release(struct power *power);

#endif
