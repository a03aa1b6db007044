/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing spans as OTLP/JSON: a series of lines, each of which is a whole TracesData message. */
#ifndef EXPORT_OTLP_JSON_H
#define EXPORT_OTLP_JSON_H

#include "analysis/latency/threads.h"
#include "base/output.h"
#include "event/traceparent.h"

/**
 * struct otlp_owner - a thread and its process; their names are untrusted, and empty if unknown
 * @tid: the thread
 * @pid: the process, or TASK_PID_UNKNOWN
 * @comm: the thread's name
 * @process: that of its leader
 */
struct otlp_owner {
	int32_t tid;
	int32_t pid;
	char comm[24];
	char process[24];
};

/**
 * struct otlp_point - a moment in a thread's life
 * @time: in ns of CLOCK_MONOTONIC
 * @spent: the thread's time in each state until then
 */
struct otlp_point {
	uint64_t time;
	uint64_t spent[THREAD_STATES];
};

/**
 * struct otlp_span - all that is written of one span
 * @name: untrusted bytes
 * @origin: what made it: "mark", "call" or "ucall"
 * @context: where it began
 * @self: its ids
 * @parent: its parent's id, or 0
 * @link: a span of another trace that it is related to; all zero if there is none
 * @start: its beginning
 * @end: its end; if it is incomplete, the last moment at which it is known to have been open
 * @incomplete: why its end was not seen; NULL if it was
 * @failure: the negative errno that it returned, or 0
 */
struct otlp_span {
	char *name;
	const char *origin;
	enum event_context context;
	struct traceparent self;
	uint64_t parent;
	struct traceparent link;
	struct otlp_point start;
	struct otlp_point end;
	const char *incomplete;
	int failure;
};

/**
 * struct otlp_json - a file being written
 * @out: where it goes
 * @source: the recording
 * @offset: what turns its times into those since 1970; 0 if that is not known
 * @has_offset: whether it is
 * @has_states: whether the recording tells the states of threads
 * @line_spans: those in the open line; 0 if none is open
 * @owner: that of the latest of them
 */
struct otlp_json {
	struct output *out;
	const struct source *source;
	uint64_t offset;
	bool has_offset;
	bool has_states;
	unsigned int line_spans;
	struct otlp_owner owner;
};

void otlp_json_init(struct otlp_json *json, struct output *out, const struct source *source);
void otlp_json_span(struct otlp_json *json, const struct otlp_owner *owner,
		    const struct otlp_span *span);
void otlp_json_loss(struct otlp_json *json, const struct otlp_span *span,
		    const struct timeline_totals *totals);
void otlp_json_finish(struct otlp_json *json);

#endif
