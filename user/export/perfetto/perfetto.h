/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The state of an export to Perfetto. Perfetto sorts what it reads by time, and keeps the file's
 * order within one track only between equal times. So a thing is written when enough is known of
 * it, with the time at which it happened.
 */
#ifndef EXPORT_PERFETTO_PERFETTO_H
#define EXPORT_PERFETTO_PERFETTO_H

#include <sys/param.h>
#include <sys/queue.h>

#include "analysis/tally.h"
#include "export/exporter.h"
#include "export/perfetto/details.h"

#define DEFAULT_PRIO 120

/* Marks are made by syscalls, so spans never nest with those. Each kind has a track to itself. */
enum lane_kind {
	LANE_SYSCALLS,
	LANE_CALLS,
	LANE_RETURNS,
	LANE_SPANS,
	THREAD_LANES
};

/**
 * struct lane - one track of slices
 * @uuid: its number in the file; 0 until it is needed
 * @name: what to call it
 * @thread: whose it is; for a CPU's own, its idle task's
 * @top: the innermost of its open slices
 * @count: how many are open
 */
struct lane {
	uint64_t uuid;
	const char *name;
	struct perfetto_thread *thread;
	struct slice *top;
	size_t count;
};

/* What Perfetto takes a thread that is on no CPU to be doing, from what has been written. */
enum shown_state {
	SHOWN_NOTHING,
	SHOWN_ASLEEP,
	SHOWN_RUNNABLE,
};

/**
 * struct wake - a waking
 * @time: when
 * @cpu: where
 * @waker: by which tid; 0 for an interrupt
 * @target: to which CPU
 */
struct wake {
	uint64_t time;
	uint32_t cpu;
	int32_t waker;
	int32_t target;
};

/**
 * struct perfetto_thread - the task that has a tid now
 * @tid: 0 for an idle task
 * @pid: its process; its own tid if that was not known in time
 * @serial: that of its task
 * @comm: its name as the task has it
 * @name: the same in UTF-8, or NULL
 * @is_chosen: whether the filters have chosen it, under any of its names
 * @is_shown: whether the file has introduced it
 * @born: when it took its tid over from another; 0 if it is the first
 * @last: the latest time at which the file mentions it, and no earlier than @born
 * @lanes: its tracks; the first has its instants too
 * @returns: the times of the outermost slices in LANE_RETURNS
 * @return_count: how many
 * @prio: its latest priority
 * @cpu: the CPU on which the file has it running, or NULL; for an idle task, its own
 * @state: what the file has it doing otherwise
 * @changed: since when either holds
 * @is_woken_early: whether @wake has yet to take effect
 * @wake: its latest waking
 * @link: its place among the waiting, unless @state is SHOWN_NOTHING
 * @hh: its place in the table
 */
struct perfetto_thread {
	int32_t tid;
	int32_t pid;
	uint64_t serial;
	char comm[24];
	char *name;
	bool is_chosen;
	bool is_shown;
	uint64_t born;
	uint64_t last;
	struct lane lanes[THREAD_LANES];
	struct filter_range *returns;
	size_t return_count;
	int32_t prio;
	struct perfetto_cpu *cpu;
	enum shown_state state;
	uint64_t changed;
	bool is_woken_early;
	struct wake wake;

	LIST_ENTRY(perfetto_thread) link;
	UT_hash_handle hh;
};

/**
 * struct perfetto_cpu - one stream
 * @number: its CPU
 * @uuid: the track that groups its lanes, or 0
 * @idle: its idle task
 * @unknown: the made-up thread that it is drawn running while its events are missing
 * @interrupts: the track of those
 * @losses: that of its gaps
 * @absences: that of the times for which it was offline or suspended
 * @current: what it runs; NULL or @unknown if no event has told yet
 * @since: when that began
 * @shown: what the file has it running
 * @clear_from: the time since which none of its events are missing
 * @is_in_gap: whether they are now
 * @gap_start: if so, since when
 * @frequency: its latest, or 0
 * @idle_state: its latest, or UINT32_MAX
 */
struct perfetto_cpu {
	uint32_t number;
	uint64_t uuid;
	struct perfetto_thread idle;
	struct perfetto_thread unknown;
	struct lane interrupts;
	struct lane losses;
	struct lane absences;
	struct perfetto_thread *current;
	uint64_t since;
	struct perfetto_thread *shown;
	uint64_t clear_from;
	bool is_in_gap;
	uint64_t gap_start;
	uint32_t frequency;
	uint32_t idle_state;
};

/**
 * struct perfetto - one export
 * @pass: the recording
 * @filter: the user's filters
 * @out: the file
 * @is_short: whether memory has run out
 * @uuids: tracks numbered so far
 * @from: the start of the window: the time that the filters choose and all CPUs cover
 * @to: its end; nothing is drawn outside the two
 * @now: the time of the current event
 * @is_in_view: whether the filters choose that time
 * @clear_from: the time since which no CPU's events are missing
 * @draws_switches: whether switches are being recorded, and make CPU tracks
 * @cpus: one for each stream
 * @threads: by tid
 * @sweep_at: the number of those at which the dead are next cleared out
 * @waiting: those that the file has asleep or runnable
 * @unbroken: the open slices of threads, if no gap has come since they began
 * @counters: by name
 */
struct perfetto {
	struct pass *pass;
	const struct filter *filter;
	struct output *out;
	bool is_short;
	uint64_t uuids;
	uint64_t from;
	uint64_t to;
	uint64_t now;
	bool is_in_view;
	uint64_t clear_from;
	bool draws_switches;
	struct perfetto_cpu *cpus;
	struct perfetto_thread *threads;
	size_t sweep_at;

	LIST_HEAD(, perfetto_thread) waiting;
	LIST_HEAD(, slice) unbroken;
	struct tally counters;
};

static inline uint64_t perfetto_clamp(const struct perfetto *perfetto, uint64_t time)
{
	return MAX(MIN(time, perfetto->to), perfetto->from);
}

static inline size_t perfetto_cpu_count(const struct perfetto *perfetto)
{
	return perfetto->pass->source->stream_count;
}

static inline bool perfetto_chooses_type(const struct perfetto *perfetto,
					 const struct event_type *type)
{
	return !filter_needs_outcome(perfetto->filter) &&
	       (!perfetto->filter->events.count || perfetto->pass->filter.type_passes[type->index]);
}

/* perfetto_packets.c */
void perfetto_put_system(struct perfetto *perfetto);
void perfetto_put_ftrace(struct perfetto *perfetto, uint32_t cpu, Perfetto__FtraceEvent *event);
void perfetto_put_names(struct perfetto *perfetto, const struct perfetto_thread *thread);
void perfetto_put_value(struct perfetto *perfetto, uint64_t *uuid, const char *name, uint64_t time,
			double value);
void perfetto_mention(struct perfetto *perfetto, struct perfetto_thread *thread, uint64_t time);
void perfetto_put_event(struct perfetto *perfetto, struct lane *lane, uint64_t time,
			Perfetto__TrackEvent__Type type, const char *category, const char *name,
			struct details *details);

/* perfetto_threads.c */
int perfetto_threads_init(struct perfetto *perfetto);
struct perfetto_thread *perfetto_thread_get(struct perfetto *perfetto, const struct event *event,
					    const struct task *task);
void perfetto_threads_exec(struct perfetto *perfetto, const struct event *event);
void perfetto_threads_sweep(struct perfetto *perfetto);
void perfetto_threads_finish(struct perfetto *perfetto);

/* perfetto_sched.c */
bool perfetto_sched_see(struct perfetto *perfetto, const struct event *event,
			struct perfetto_thread *thread);
void perfetto_sched_catch_up(struct perfetto *perfetto);
void perfetto_sched_cut(struct perfetto *perfetto, struct perfetto_cpu *cpu, uint64_t time);
void perfetto_sched_take_over(struct perfetto *perfetto, struct perfetto_cpu *cpu,
			      struct perfetto_thread *old, struct perfetto_thread *leader);
void perfetto_sched_forget(struct perfetto *perfetto, struct perfetto_thread *thread);

/* perfetto_slices.c */
bool perfetto_slices_see(struct perfetto *perfetto, const struct event *event,
			 struct perfetto_thread *thread);
void perfetto_slices_break(struct perfetto *perfetto, uint64_t time);
void perfetto_slices_cut(struct perfetto *perfetto, struct lane *lane, uint64_t time);

/* perfetto_returns.c */
bool perfetto_returns_see(struct perfetto *perfetto, const struct event *event,
			  struct perfetto_thread *thread);

/* perfetto_levels.c */
void perfetto_levels_init(struct perfetto *perfetto);
bool perfetto_levels_see(struct perfetto *perfetto, const struct event *event);
bool perfetto_levels_set(struct perfetto *perfetto, const char *name, double value);
void perfetto_levels_start(struct perfetto *perfetto);

#endif
