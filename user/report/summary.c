// SPDX-License-Identifier: GPL-2.0-only
/* ktrace-report summary: the first screen of an investigation. */
#include <limits.h>

#include "analysis/window.h"
#include "base/json.h"
#include "base/shell.h"
#include "base/units.h"
#include "cost/text.h"
#include "report/latency.h"
#include "report/summary_resources.h"
#include "report/thread_table.h"

#define SUMMARY_TOP 5
#define TAIL_KINDS (~(1U << LATENCY_TASK_RUNQUEUE))

static void write_extent(struct output *out, const struct request *request, const struct pass *pass)
{
	if (request->json) {
		json_unsigned(out, "duration_ns", window_length(pass));
		json_unsigned(out, "events", pass_totals(pass)->events);
		return;
	}
	units_write_duration(out, window_length(pass));
	output_string(out, " of a recording with ");
	output_unsigned(out, pass_totals(pass)->events);
	output_string(out, " events\n\n");
}

static uint64_t time_off_cpu(const struct thread *thread)
{
	return thread->ns[THREAD_RUNNABLE] + thread->ns[THREAD_BLOCKED];
}

/* Most threads of a machine only wait for work, so those that did some of the target's go first. */
static bool is_of_interest(const struct thread *thread)
{
	return thread->is_target && !thread->is_kernel && thread->ns[THREAD_RUNNING];
}

static int compare_off_cpu(const void *left, const void *right)
{
	const struct thread *a = *(struct thread *const *)left, *b = *(struct thread *const *)right;

	if (is_of_interest(a) != is_of_interest(b))
		return is_of_interest(a) ? -1 : 1;
	if (a->has_syscalls != b->has_syscalls)
		return a->has_syscalls ? -1 : 1;
	return tally_rising(time_off_cpu(b), time_off_cpu(a)) ?: tally_rising(a->tid, b->tid);
}

static void write_threads(struct sections *sections, const struct threads *threads, const char *key,
			  const char *heading)
{
	const uint64_t top = sections->request->top;
	struct table table;

	if (!section_open(sections, &table, key, heading, thread_table_columns,
			  threads->pass->counts[EVENT_SWITCH] ? NULL : SUMMARY_LACKS_SWITCHES))
		return;
	for (size_t i = 0; i < threads->count && (i < top || !top); i++)
		thread_table_row(&table, threads->pass, threads->rows[i]);
	table_end(&table);
}

/* A call that always takes long, such as a sleep, has no tail. */
static uint64_t tail_of(const struct latency *row)
{
	return row->histogram.worst.duration - histogram_percentile(&row->histogram, 50);
}

static int compare_tails(const void *left, const void *right)
{
	const struct latency *a = *(const struct latency *const *)left;
	const struct latency *b = *(const struct latency *const *)right;

	return tally_rising(tail_of(b), tail_of(a)) ?: strcmp(a->full_name, b->full_name);
}

static int write_tails(struct sections *sections, const struct latencies *latencies)
{
	const uint64_t top = sections->request->top;
	struct latency_columns columns;
	struct latency_list list;
	struct table table;

	if (latency_choose(&list, latencies, TAIL_KINDS))
		return -ENOMEM;
	qsort(list.rows, list.count, sizeof(struct latency *), compare_tails);
	if (top && list.count > top)
		list.count = top;
	columns = latency_columns(&list, sections->request);
	section_open(sections, &table, "rows", "Worst tails, by the maximum's lead over the median",
		     columns.columns, NULL);
	latency_write_rows(&table, &list);
	free(list.rows);
	return 0;
}

static void write_cost(struct output *out, const struct request *request,
		       const struct cost_estimate *cost)
{
	if (request->json) {
		cost_write_json(out, cost);
		return;
	}
	output_string(out, "\nEstimated cost of tracing: ");
	output_string(out, cost->is_known ? cost_summarize(cost).text : "not known");
	output_string(out, ".\n");
}

/**
 * struct advice - what to do next
 * @report: the one to run, or NULL to record again
 * @reason: what that will tell
 */
struct advice {
	const char *report;
	const char *reason;
};

static struct advice advise(const struct statistics *statistics)
{
	const struct threads *threads = &statistics->threads;
	const struct pass *pass = statistics->pass;
	uint64_t running = 0, runnable = 0, tail = 0;
	bool is_cpu_bound = false;

	if (!pass->counts[EVENT_SWITCH] || !threads_have_wakes(pass))
		return (struct advice){ NULL, pass->source->tracer->usual_advice };
	for (size_t i = 0; i < threads->count; i++) {
		const struct thread *thread = threads->rows[i];

		if (!is_of_interest(thread))
			continue;
		running += thread->ns[THREAD_RUNNING];
		runnable += thread->ns[THREAD_RUNNABLE];
		is_cpu_bound |= thread->ns[THREAD_RUNNING] > window_length(pass) / 4 * 3;
	}
	for (size_t i = 0; i < statistics->latencies.count; i++)
		if (tail < tail_of(statistics->latencies.rows[i]))
			tail = tail_of(statistics->latencies.rows[i]);
	if (is_cpu_bound && runnable < running / 4 && tail < running / 4 &&
	    pass->counts[EVENT_SAMPLE])
		return (struct advice){ "profile",
					"a thread hardly leaves its CPU; see what it runs" };
	return (struct advice){ "why", "follow the worst stalls to their causes" };
}

static void write_advice(struct output *out, const struct request *request,
			 const struct statistics *statistics)
{
	const struct advice advice = advise(statistics);
	char file[PATH_MAX], command[PATH_MAX + 32];

	strcpy(command, statistics->pass->source->tracer->usual_command);
	if (advice.report)
		snprintf(command, sizeof(command), "ktrace-report %s %s", advice.report,
			 shell_quote(request->file, file, sizeof(file)));
	if (request->json) {
		json_string(out, "next", command);
		return;
	}
	output_string(out, "Next, ");
	output_string(out, advice.reason);
	output_string(out, ": ");
	escape_string(out, command);
	output_char(out, '\n');
}

static int write_sections(struct output *out, const struct request *request,
			  struct overview *overview)
{
	struct statistics *statistics = &overview->statistics;
	struct threads *threads = &statistics->threads;
	struct sections sections = { .out = out, .request = request };

	write_extent(out, request, statistics->pass);
	if (summary_write_resources(&sections, overview))
		return -ENOMEM;
	write_threads(&sections, threads, "on_cpu", "Most time on a CPU");
	if (threads->count)
		qsort(threads->rows, threads->count, sizeof(struct thread *), compare_off_cpu);
	write_threads(&sections, threads, "off_cpu",
		      "Most time off a CPU, the traced programs first");
	thread_table_caveat(out, request, statistics->pass);
	if (write_tails(&sections, &statistics->latencies))
		return -ENOMEM;
	sections_end(&sections);
	write_cost(out, request, &overview->cost);
	write_advice(out, request, statistics);
	return 0;
}

static int summary_run(const struct request *request, struct error *error)
{
	struct request brief = *request;
	struct overview overview;
	struct terminal terminal;
	struct pass pass;
	int err = pass_open(&pass, request->file, &request->filter, error), ended;

	if (err)
		return err;
	if (!request->has_top)
		brief.top = SUMMARY_TOP;
	err = overview_read(&overview, &pass, error);
	if (!err) {
		report_begin(&terminal, request, &pass);
		err = write_sections(&terminal.out, &brief, &overview);
		ended = report_end(&terminal, request, &pass, error);
		err = err ? error_no_memory(error) : ended;
	}
	overview_release(&overview);
	pass_close(&pass);
	return err;
}

const struct report summary_report = {
	.name = "summary",
	.summary = "the first look: resources, top tasks, worst tails, what to run next",
	.run = summary_run,
};
