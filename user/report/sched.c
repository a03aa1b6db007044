// SPDX-License-Identifier: GPL-2.0-only
/* ktrace-report sched: how each thread spent its time, and how long threads waited for a CPU. */
#include "report/latency.h"

static void show(struct page *page, const struct statistics *statistics)
{
	const struct latencies *delays = &statistics->latencies;

	page_open(page);
	table_begin(page, "rows", NULL, thread_table_columns);
	for (size_t i = 0; i < statistics->threads.count; i++)
		thread_table_row(page, statistics->threads.rows[i]);
	table_end(page);
	thread_table_caveat(page);
	latency_table(page, "delays", "Run-queue delay, of all these threads and by name",
		      delays->rows, delays->count);
	latency_draw(page, delays, 1);
}

static int sched_run(struct page *page, struct error *error)
{
	struct statistics statistics;
	int err = statistics_read(&statistics, page->pass, STATISTICS_THREADS, error);

	if (!err && !page->pass->counts[EVENT_SWITCH])
		err = pass_lacks(page->pass, "switches", "sched", error);
	if (!err)
		show(page, &statistics);
	statistics_release(&statistics);
	return err;
}

const struct report sched_report = {
	.name = "sched",
	.summary = "each thread's time running, runnable and blocked; run-queue delay",
	.takes = REPORT_HISTOGRAMS,
	.run = sched_run,
};
