// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "base/escape.h"
#include "base/json.h"
#include "base/units.h"
#include "report/latency.h"

#define NAME_WIDTH_MAX 40
#define BAR_WIDTH 50
/* Zero, and each power of two. */
#define OCTAVES 65

static const char *const kind_names[LATENCY_KINDS] = {
	[LATENCY_SYSCALL] = "syscall",
	[LATENCY_CALL] = "call",
	[LATENCY_SPAN] = "span",
	[LATENCY_RUNQUEUE] = "runqueue",
	[LATENCY_TASK_RUNQUEUE] = "runqueue",
};

/* @kinds has a bit for each enum latency_kind that is wanted. Returns 0 or -ENOMEM. */
int latency_choose(struct latency_list *list, const struct latencies *latencies, unsigned int kinds)
{
	list->count = 0;
	list->rows = calloc(latencies->count + 1, sizeof(struct latency *));
	if (!list->rows)
		return -ENOMEM;
	for (size_t i = 0; i < latencies->count; i++)
		if (kinds & 1U << latencies->rows[i]->kind)
			list->rows[list->count++] = latencies->rows[i];
	return 0;
}

static size_t count_shown(const struct latency_list *list, const struct request *request)
{
	return request->top ? MIN(request->top, list->count) : list->count;
}

struct latency_columns latency_columns(const struct latency_list *list,
				       const struct request *request)
{
	size_t width = strlen("NAME");

	for (size_t i = 0; i < count_shown(list, request); i++)
		width = MAX(width, strnlen(list->rows[i]->full_name, NAME_WIDTH_MAX));
	return (struct latency_columns){ {
		{ "NAME", NULL, -(int)width },
		{ NULL, "name", 0 },
		{ NULL, "kind", 0 },
		{ "COUNT", "count", 8 },
		{ "ERRORS", "errors", 6 },
		{ "TOTAL", "total_ns", 8 },
		{ "P50", "p50_ns", 8 },
		{ "P90", "p90_ns", 8 },
		{ "P99", "p99_ns", 8 },
		{ "P99.9", "p999_ns", 8 },
		{ "MAX", "max_ns", 8 },
		{ "WORST AT", "worst_ts", 12 },
		{ NULL, "histogram", 0 },
		{ "TID", "worst_tid", 6 },
	} };
}

static void write_buckets(struct output *out, const struct histogram *histogram)
{
	output_char(out, '[');
	for (size_t i = 0; i < histogram->bucket_count; i++) {
		const struct histogram_bucket bucket = histogram_bucket(histogram, i);

		output_string(out, i ? ",[" : "[");
		output_unsigned(out, bucket.low);
		output_char(out, ',');
		output_unsigned(out, bucket.high);
		output_char(out, ',');
		output_unsigned(out, bucket.count);
		output_char(out, ']');
	}
	output_char(out, ']');
}

/* Writes seven cells: p50, p90, p99, p99.9, the maximum, when that began, and the buckets. */
void latency_write_distribution(struct table *table, const struct histogram *histogram)
{
	static const double percents[] = { 50, 90, 99, 99.9, 100 };

	for (size_t i = 0; i < ARRAY_SIZE(percents); i++) {
		if (histogram->count)
			table_duration(table, histogram_percentile(histogram, percents[i]));
		else
			table_none(table);
	}
	if (histogram->count)
		table_time(table, histogram->worst.start);
	else
		table_none(table);
	if (table_json_value(table))
		write_buckets(table->out, histogram);
}

/* Fills and ends a table that was begun with latency_columns(). */
void latency_write_rows(struct table *table, const struct latency_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		const struct latency *row = list->rows[i];

		if (!table_row(table))
			continue;
		table_text(table, row->full_name);
		table_text(table, row->kind == LATENCY_RUNQUEUE ? row->full_name : row->name);
		table_text(table, kind_names[row->kind]);
		table_number(table, row->histogram.count);
		table_number(table, row->histogram.errors);
		table_duration(table, row->histogram.total);
		latency_write_distribution(table, &row->histogram);
		table_number(table, row->histogram.worst.tid);
	}
	table_end(table);
}

static unsigned int octave_of(uint64_t ns)
{
	return ns ? 64 - __builtin_clzll(ns) : 0;
}

static void draw_bar(struct output *out, unsigned int octave, uint64_t count, uint64_t most)
{
	const struct units_text low = units_duration(octave ? 1ULL << (octave - 1) : 0);

	output_string(out, "  >= ");
	output_spaces(out, 8 - (int)strlen(low.text));
	output_string(out, low.text);
	output_padded(out, count, 10, ' ');
	output_string(out, count ? "  " : "");
	/* Rounded up, because the rare cases are the ones to see. */
	for (uint64_t i = 0; i < (count * BAR_WIDTH + most - 1) / most; i++)
		output_char(out, '#');
	output_char(out, '\n');
}

static void draw_row(struct output *out, const struct latency *row)
{
	const struct histogram *histogram = &row->histogram;
	uint64_t counts[OCTAVES] = {}, most = 1;

	for (size_t i = 0; i < histogram->bucket_count; i++) {
		const struct histogram_bucket bucket = histogram_bucket(histogram, i);
		uint64_t *count = &counts[octave_of(bucket.low)];

		*count += bucket.count;
		most = MAX(most, *count);
	}
	output_char(out, '\n');
	output_color(out, COLOR_BOLD);
	escape_string(out, row->full_name);
	output_color(out, COLOR_NONE);
	output_char(out, '\n');
	for (unsigned int octave = octave_of(histogram->min);
	     octave <= octave_of(histogram->worst.duration); octave++)
		draw_bar(out, octave, counts[octave], most);
}

/* In text, draws the first @by_default rows that have a shape; with --histograms, all shown. */
void latency_draw(struct output *out, const struct request *request,
		  const struct latency_list *list, size_t by_default)
{
	for (size_t i = 0, drawn = 0; !request->json && i < count_shown(list, request); i++)
		if (request->histograms ||
		    (list->rows[i]->histogram.count > 1 && drawn++ < by_default))
			draw_row(out, list->rows[i]);
}

#define CAVEAT                                                                                  \
	"Without sched_waking or sched_wakeup, a sleep cannot be told from the wait for a CPU " \
	"after it: both are unknown, and delays are only those after a preemption. "            \
	"Record with -e sched."

const struct column thread_table_columns[] = { { "THREAD", NULL, -22 },
					       { NULL, "tid", 0 },
					       { NULL, "pid", 0 },
					       { NULL, "comm", 0 },
					       { "SWITCHES", "switches", 8 },
					       { NULL, "preemptions", 0 },
					       { "RUNNING", "running_ns", 8 },
					       { "RUNNABLE", "runnable_ns", 8 },
					       { "BLOCKED", "blocked_ns", 8 },
					       { "UNKNOWN", "unknown_ns", 8 },
					       { NULL, "lifetime_ns", 0 },
					       { NULL, "delays", 0 },
					       { "DELAY P50", "p50_ns", 9 },
					       { NULL, "p90_ns", 0 },
					       { "P99", "p99_ns", 8 },
					       { NULL, "p999_ns", 0 },
					       { "MAX", "max_ns", 8 },
					       { "WORST AT", "worst_ts", 12 },
					       { NULL, "histogram", 0 },
					       {} };

/* Without wake-ups, none of such time may have been seen though there was some. */
static void write_wait(struct table *table, const struct pass *pass, uint64_t ns)
{
	if (!ns && !pass->source->tracer->gives_wakeups && !threads_have_wakes(pass))
		table_none(table);
	else
		table_duration(table, ns);
}

void thread_table_row(struct table *table, const struct pass *pass, const struct thread *thread)
{
	struct task task = { .tid = thread->tid, .is_named = *thread->comm };

	if (!table_row(table))
		return;
	memcpy(task.comm, thread->comm, sizeof(task.comm));
	table_text(table, thread->tid ? task_label(&task).text : thread->comm);
	table_number(table, thread->tid);
	if (thread->pid == TASK_PID_UNKNOWN)
		table_none(table);
	else
		table_number(table, thread->pid);
	table_text(table, task_name(&task));
	table_number(table, thread->switches);
	table_number(table, thread->preemptions);
	table_duration(table, thread->ns[THREAD_RUNNING]);
	write_wait(table, pass, thread->ns[THREAD_RUNNABLE]);
	write_wait(table, pass, thread->ns[THREAD_BLOCKED]);
	table_duration(table, thread->ns[THREAD_UNKNOWN]);
	table_duration(table, thread_lifetime(thread));
	table_number(table, thread->delays.count);
	latency_write_distribution(table, &thread->delays);
}

/* Says what a recording with switches but no wake-ups cannot tell. */
void thread_table_caveat(struct output *out, const struct request *request, const struct pass *pass)
{
	const bool applies = pass->counts[EVENT_SWITCH] && !threads_have_wakes(pass);

	if (request->json) {
		json_string(out, "caveat", applies ? CAVEAT : NULL);
	} else if (applies) {
		output_string(out, CAVEAT);
		output_char(out, '\n');
	}
}
