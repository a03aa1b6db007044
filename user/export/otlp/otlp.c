// SPDX-License-Identifier: GPL-2.0-only
/* Marked spans and calls as OpenTelemetry spans, each with its thread's time in each state. */
#include "export/otlp/spans.h"

/**
 * struct otlp - one export
 * @latencies: the waits for a CPU, which @threads must have a place for
 * @threads: the states of the threads
 * @json: the result
 * @spans: those that are open
 * @loss: stands for the time from the first loss to the last
 * @has_loss: whether there has been one
 */
struct otlp {
	struct latencies latencies;
	struct threads threads;
	struct otlp_json json;
	struct otlp_spans spans;
	struct otlp_span loss;
	bool has_loss;
};

/* A span may end before the first switch, and what is said of it depends on whether one comes. */
static int look_ahead(struct otlp *otlp, const char *path, struct error *error)
{
	const struct filter everything = {};
	const struct event *event;
	struct pass pass;
	int err = pass_open(&pass, path, &everything, error);

	if (err)
		return err;
	do
		err = pass_next(&pass, &event, error);
	while (err > 0 && !pass.counts[EVENT_SWITCH]);
	otlp->json.has_states = pass.counts[EVENT_SWITCH];
	otlp->threads.has_switches = pass.counts[EVENT_SWITCH] && !pass.counts[EVENT_RECONFIGURE];
	pass_close(&pass);
	return err < 0 ? err : 0;
}

static int see(struct otlp *otlp, struct conversion *export, const struct event *event)
{
	/* No event marks its start, so neither its children nor its thread's states are known. */
	if (event->type->kind == EVENT_KRETPROBE)
		export->omitted += export->pass->passes;
	if (event->type->kind == EVENT_LOST) {
		if (!otlp->has_loss)
			otlp->loss.start.time = event->time;
		if (otlp->loss.end.time < event->time)
			otlp->loss.end.time = event->time;
		otlp->has_loss = true;
	}
	return threads_see(&otlp->threads, event) ?: otlp_spans_see(&otlp->spans, event);
}

static void write_loss(struct otlp *otlp, const struct pass *pass)
{
	struct otlp_span *loss = &otlp->loss;

	/* Nothing tells how much came after the end of a file that is cut. */
	if (pass->source->warning.text[0]) {
		loss->end.time = pass_totals(pass)->last;
		loss->start.time = otlp->has_loss ? loss->start.time : loss->end.time;
	} else if (!otlp->has_loss) {
		return;
	}
	loss->name = "lost events";
	loss->origin = "loss";
	loss->self = otlp_spans_new_trace(&otlp->spans, 0);
	otlp_json_loss(&otlp->json, loss, pass_totals(pass));
}

static int explain_lack(const struct pass *pass, struct error *error)
{
	if (!pass->source->tracer->gives_calls)
		return error_set(error, -ENODATA, "%s has no marked spans; %s", pass->source->name,
				 "write B|PID|NAME and E|PID to trace_marker while recording");
	return pass_lacks(pass, "marked spans and no calls", "call:FUNC or -e ucall:PATH:FUNC",
			  error);
}

static int write_spans(struct otlp *otlp, struct conversion *export, struct error *error)
{
	struct pass *pass = export->pass;
	const struct event *event;
	int err = 0;

	while (!export->out->error && (err = pass_next(pass, &event, error)) > 0)
		if (see(otlp, export, event))
			return error_no_memory(error);
	if (err < 0 || export->out->error)
		return err < 0 ? err : 0;
	if (!otlp->spans.has_any)
		return explain_lack(pass, error);
	if (threads_finish(&otlp->threads))
		return error_no_memory(error);
	otlp_spans_finish(&otlp->spans);
	write_loss(otlp, pass);
	otlp_json_finish(&otlp->json);
	if (!otlp->json.has_offset)
		error_format(&export->note, 0, "%s has no wall-clock time, %s", pass->source->name,
			     "so its spans are dated as if the machine had booted in 1970");
	return 0;
}

static int otlp_write(struct conversion *export, struct error *error)
{
	struct otlp otlp = {};
	int err;

	otlp_json_init(&otlp.json, export->out, export->pass->source);
	otlp_spans_init(&otlp.spans, export, &otlp.json, &otlp.threads);
	if (threads_init(&otlp.threads, export->pass, &otlp.latencies))
		err = error_no_memory(error);
	else
		err = look_ahead(&otlp, export->input, error) ?: write_spans(&otlp, export, error);
	otlp_spans_release(&otlp.spans);
	threads_release(&otlp.threads);
	latencies_release(&otlp.latencies);
	return err;
}

const struct exporter otlp_exporter = {
	.name = "otlp",
	.items = "spans",
	.omissions = "spans lack a start or an end, and are left out or marked ktracer.incomplete",
	.write = otlp_write,
};
