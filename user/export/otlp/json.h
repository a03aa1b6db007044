/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing spans as OTLP/JSON: a series of lines, each of which is a whole TracesData message. */
#ifndef EXPORT_OTLP_JSON_H
#define EXPORT_OTLP_JSON_H

#include "analysis/latency/threads.h"
#include "base/output.h"
#include "event/traceparent.h"

/* A thread and its process. Their names are untrusted, and empty if unknown. */
struct otlp_owner {
	int32_t tid;
	int32_t pid; /* or TASK_PID_UNKNOWN */
	char comm[24];
	char process[24]; /* the name of the thread's leader */
};

struct otlp_point {
	uint64_t time; /* in ns of CLOCK_MONOTONIC */
	uint64_t spent[THREAD_STATES]; /* the thread's time in each state until then */
};

struct otlp_span {
	char *name; /* untrusted bytes */
	const char *origin; /* what made it: "mark", "call" or "ucall" */
	enum event_context context;
	struct traceparent self;
	uint64_t parent; /* its parent's id, or 0 */
	/* A span of another trace that it is related to; all zero if there is none. */
	struct traceparent link;
	struct otlp_point start;
	/* If it is incomplete, the last moment at which it is known to have been open. */
	struct otlp_point end;
	const char *incomplete; /* why its end was not seen; NULL if it was */
	int failure; /* the negative errno that it returned, or 0 */
};

/* A file being written. */
struct otlp_json {
	struct output *out;
	const struct source *source;
	uint64_t offset; /* turns the recording's times into those since 1970; 0 if unknown */
	bool has_offset;
	bool has_states; /* whether the recording tells the states of threads */
	unsigned int line_spans; /* the spans in the open line; 0 if none is open */
	struct otlp_owner owner; /* that of the latest span */
};

void otlp_json_init(struct otlp_json *json, struct output *out, const struct source *source);
void otlp_json_span(struct otlp_json *json, const struct otlp_owner *owner,
		    const struct otlp_span *span);
void otlp_json_loss(struct otlp_json *json, const struct otlp_span *span,
		    const struct timeline_totals *totals);
void otlp_json_finish(struct otlp_json *json);

#endif
