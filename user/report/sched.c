// SPDX-License-Identifier: GPL-2.0-only
/* ktrace-report sched: how each thread spent its time, and how long threads waited for a CPU. */
#include "report/latency.h"

#define DELAY_KINDS (1U << LATENCY_RUNQUEUE | 1U << LATENCY_TASK_RUNQUEUE)

static int show(const struct request *request, const struct statistics *statistics,
		const struct latency_list *delays, struct error *error)
{
	const struct latency_columns columns = latency_columns(delays, request);
	struct terminal terminal;
	struct output *out = &terminal.out;
	struct table table;

	report_begin(&terminal, request, statistics->pass);
	table_begin(&table, out, request, "rows", thread_table_columns);
	for (size_t i = 0; i < statistics->threads.count; i++)
		thread_table_row(&table, statistics->pass, statistics->threads.rows[i]);
	table_end(&table);
	thread_table_caveat(out, request, statistics->pass);
	if (!request->json) {
		output_char(out, '\n');
		report_heading(out, "Run-queue delay, of all these threads and by name");
	}
	table_begin(&table, out, request, "delays", columns.columns);
	latency_write_rows(&table, delays);
	latency_draw(out, request, delays, 1);
	return report_end(&terminal, request, statistics->pass, error);
}

static int sched_run(const struct request *request, struct error *error)
{
	struct statistics statistics;
	struct latency_list delays = {};
	struct pass pass;
	int err = pass_open(&pass, request->file, &request->filter, error);

	if (err)
		return err;
	err = statistics_read(&statistics, &pass, STATISTICS_THREADS, error);
	if (!err && !pass.counts[EVENT_SWITCH])
		err = pass_lacks(&pass, "switches", "sched", error);
	if (!err && latency_choose(&delays, &statistics.latencies, DELAY_KINDS))
		err = error_no_memory(error);
	if (!err)
		err = show(request, &statistics, &delays, error);
	free(delays.rows);
	statistics_release(&statistics);
	pass_close(&pass);
	return err;
}

const struct report sched_report = {
	.name = "sched",
	.summary = "each thread's time running, runnable and blocked; run-queue delay",
	.takes = REPORT_HISTOGRAMS,
	.run = sched_run,
};
