// SPDX-License-Identifier: GPL-2.0-only
/* ktrace-report syscalls and calls: how long things took from their entry to their return. */
#include "base/json.h"
#include "report/latency.h"

#define HISTOGRAMS_DRAWN 3

/**
 * struct subject - what one of the two reports is about
 * @parts: bits of enum statistics_parts
 * @kinds: a bit for each enum latency_kind
 * @is_recorded: whether a recording that has been read has any, whatever the filters
 * @what: their name in a sentence
 * @list: the event list that records them
 */
struct subject {
	unsigned int parts;
	unsigned int kinds;
	bool (*is_recorded)(const struct statistics *statistics);
	const char *what;
	const char *list;
};

static uint64_t count_unpaired(const struct statistics *statistics)
{
	uint64_t sum = 0;

	for (size_t kind = 0; kind < LATENCY_KINDS; kind++)
		sum += statistics->unpaired[kind];
	return sum;
}

static int show(const struct request *request, const struct statistics *statistics,
		const struct latency_list *list, struct error *error)
{
	const struct latency_columns columns = latency_columns(list, request);
	const uint64_t unpaired = count_unpaired(statistics);
	struct terminal terminal;
	struct output *out = &terminal.out;
	struct table table;

	report_begin(&terminal, request, statistics->pass);
	table_begin(&table, out, request, "rows", columns.columns);
	latency_write_rows(&table, list);
	if (request->json) {
		json_unsigned(out, "unpaired", unpaired);
	} else if (unpaired) {
		output_string(out, "Returns left out, as their start is not known: ");
		output_unsigned(out, unpaired);
		output_string(out, ".\n");
	}
	latency_draw(out, request, list, HISTOGRAMS_DRAWN);
	return report_end(&terminal, request, statistics->pass, error);
}

static int run(const struct subject *subject, const struct request *request, struct error *error)
{
	struct statistics statistics;
	struct latency_list list = {};
	struct pass pass;
	int err = pass_open(&pass, request->file, &request->filter, error);

	if (err)
		return err;
	err = statistics_read(&statistics, &pass, subject->parts, error);
	if (!err && !subject->is_recorded(&statistics))
		err = pass_lacks(&pass, subject->what, subject->list, error);
	if (!err && latency_choose(&list, &statistics.latencies, subject->kinds))
		err = error_no_memory(error);
	if (!err)
		err = show(request, &statistics, &list, error);
	free(list.rows);
	statistics_release(&statistics);
	pass_close(&pass);
	return err;
}

static bool has_syscalls(const struct statistics *statistics)
{
	return statistics->pass->counts[EVENT_SYS_EXIT];
}

static bool has_calls(const struct statistics *statistics)
{
	const uint64_t *counts = statistics->pass->counts;

	return counts[EVENT_CALL_EXIT] || counts[EVENT_KRETPROBE] || statistics->has_spans;
}

static int syscalls_run(const struct request *request, struct error *error)
{
	static const struct subject syscalls = {
		.parts = STATISTICS_SYSCALLS,
		.kinds = 1U << LATENCY_SYSCALL,
		.is_recorded = has_syscalls,
		.what = "returns from syscalls",
		.list = "syscalls",
	};

	return run(&syscalls, request, error);
}

static int calls_run(const struct request *request, struct error *error)
{
	static const struct subject calls = {
		.parts = STATISTICS_CALLS,
		.kinds = 1U << LATENCY_CALL | 1U << LATENCY_SPAN,
		.is_recorded = has_calls,
		.what = "returns from functions, and no spans",
		.list = "call:FUNC or -e ucall:PATH:FUNC",
	};

	return run(&calls, request, error);
}

const struct report syscalls_report = {
	.name = "syscalls",
	.summary = "counts, errors and latency percentiles of syscalls",
	.takes = REPORT_HISTOGRAMS,
	.run = syscalls_run,
};

const struct report calls_report = {
	.name = "calls",
	.summary = "the same for functions and spans",
	.takes = REPORT_HISTOGRAMS,
	.run = calls_run,
};
