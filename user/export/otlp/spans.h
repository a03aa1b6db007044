/* SPDX-License-Identifier: GPL-2.0-only */
/* The marked spans and the calls that each thread is in, until they end and are written. */
#ifndef EXPORT_OTLP_SPANS_H
#define EXPORT_OTLP_SPANS_H

#include "export/exporter.h"
#include "export/otlp/json.h"

/**
 * struct otlp_spans - those of one export
 * @export: the recording, and the counts of what is written and omitted
 * @json: the result
 * @threads: the states of the threads
 * @nests: for each thread that is in a span, which it is in
 * @seed: tells this recording's ids from those of others
 * @has_any: whether any span has begun or ended, whatever the filters
 */
struct otlp_spans {
	struct conversion *export;
	struct otlp_json *json;
	struct threads *threads;
	struct task_map nests;
	uint64_t seed;
	bool has_any;
};

void otlp_spans_init(struct otlp_spans *spans, struct conversion *export, struct otlp_json *json,
		     struct threads *threads);
struct traceparent otlp_spans_new_trace(const struct otlp_spans *spans, uint64_t sequence);
int otlp_spans_see(struct otlp_spans *spans, const struct event *event);
void otlp_spans_finish(struct otlp_spans *spans);
void otlp_spans_release(struct otlp_spans *spans);

#endif
