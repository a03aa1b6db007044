// SPDX-License-Identifier: GPL-2.0-only
/* ktrace-report summary: the first screen of an investigation. */
#include <inttypes.h>
#include <limits.h>
#include <sys/param.h>

#include "analysis/pass.h"
#include "analysis/resources/overview.h"
#include "base/json.h"
#include "base/shell.h"
#include "base/units.h"
#include "cost/text.h"
#include "report/latency.h"
#include "report/table.h"

#define SUMMARY_LACKS_SWITCHES "no switches; record with -e sched"

/**
 * struct memory_sign - a trace event whose count tells something about memory
 * @system: its system
 * @name: its name
 * @aspect: what it is a sign of
 * @label: what its count is of
 */
struct memory_sign {
	const char *system;
	const char *name;
	const char *aspect;
	const char *label;
};

static const struct memory_sign memory_signs[] = {
	{ "oom", "mark_victim", "errors", "tasks killed for memory" },
	{ "vmscan", "mm_vmscan_direct_reclaim_begin", "saturation", "stalls to reclaim" },
	{ "vmscan", "mm_vmscan_memcg_reclaim_begin", "saturation", "stalls at a cgroup's limit" },
	{ "vmscan", "mm_vmscan_kswapd_wake", "saturation", "wake-ups of kswapd" },
	{ "compaction", "mm_compaction_begin", "saturation", "compactions" },
	{ "exceptions", "page_fault_user", "utilisation", "page faults of programs" },
	{ "kmem", "mm_page_alloc", "utilisation", "allocations of pages" },
	{ "kmem", "mm_page_free", "utilisation", "releases of pages" },
};

static void write_share(struct table *table, uint64_t part, uint64_t whole)
{
	if (whole)
		table_share(table, (double)part / whole);
	else
		table_none(table);
}

static void write_mean(struct table *table, double sum, uint64_t over)
{
	char text[48];

	snprintf(text, sizeof(text), "%.2f", over ? sum / over : 0);
	if (!over || !table->request->json)
		table_text(table, over ? text : NULL);
	else if (table_json_value(table))
		output_string(table->out, text);
}

static int compare_cpus(const void *left, const void *right)
{
	const struct cpu_times *a = *(const struct cpu_times *const *)left;
	const struct cpu_times *b = *(const struct cpu_times *const *)right;

	return cmp_int(b->busy + b->queued, a->busy + a->queued) ?: (a > b) - (a < b);
}

static void write_cpu(struct table *table, const struct overview *overview, size_t stream)
{
	const struct cpu_times *cpu = &overview->statistics.threads.cpus[stream];
	const struct pass *pass = overview->statistics.pass;
	const uint64_t window = window_length(pass), known = cpu->busy + cpu->idle;
	const uint64_t offline = window_offline(pass, stream);
	const uint32_t number = pass->source->streams[stream].cpu;

	if (!filter_numbers_pass(&pass->filter.filter->cpus, number) || !table_row(table))
		return;
	table_number(table, number);
	write_share(table, cpu->busy, known);
	write_share(table, overview->interrupts.cpus[stream].total,
		    interrupts_are_recorded(pass) ? known : 0);
	write_mean(table, cpu->queued,
		   threads_have_wakes(pass) || pass->source->tracer->gives_wakeups ? known : 0);
	table_number(table, cpu->switches);
	write_share(table, window - MIN(known + offline, window), window);
	write_share(table, offline, window);
}

static int write_cpus(struct sections *sections, const struct overview *overview)
{
	struct column columns[] = { { "CPU", "cpu", 3 },
				    { "BUSY", "busy_share", 6 },
				    { "IN INTERRUPTS", "interrupt_share", 13 },
				    { "THREADS WAITING", "mean_waiting", 15 },
				    { "SWITCHES", "switches", 8 },
				    { "UNKNOWN", "unknown_share", 7 },
				    { NULL, "offline_share", 7 },
				    {} };
	const struct cpu_times *cpus = overview->statistics.threads.cpus, **order;
	const struct pass *pass = overview->statistics.pass;
	const size_t count = pass->source->stream_count;
	struct table table;

	/* Most machines never need that column. */
	for (size_t i = 0; i < count; i++)
		if (window_offline(pass, i))
			columns[ARRAY_SIZE(columns) - 2].title = "OFFLINE";
	if (!section_open(sections, &table, "cpus", "CPUs, the most loaded first", columns,
			  pass->counts[EVENT_SWITCH] ? NULL : SUMMARY_LACKS_SWITCHES))
		return 0;
	order = calloc(count + 1, sizeof(struct cpu_times *));
	if (!order)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		order[i] = &cpus[i];
	qsort(order, count, sizeof(struct cpu_times *), compare_cpus);
	for (size_t i = 0; i < count; i++)
		write_cpu(&table, overview, order[i] - cpus);
	table_end(&table);
	free(order);
	return 0;
}

static void write_interrupts(struct sections *sections, const struct overview *overview)
{
	static const struct column columns[] = {
		{ "SOURCE", "name", -22 },
		{ "COUNT", "count", 8 },
		{ "TOTAL", "total_ns", 8 },
		{ "MAX", "max_ns", 8 },
		{ "DEFERRED", "deferred", 8 },
		{ "UNHANDLED", "unhandled", 9 },
		{},
	};
	const struct map *sources = &overview->interrupts.sources;
	const bool is_recorded = interrupts_are_recorded(overview->statistics.pass);
	struct table table;

	if (!section_open(sections, &table, "interrupts", "Interrupts", columns,
			  is_recorded ? NULL : "no interrupts; record with -e irq"))
		return;
	map_for_each(const struct interrupt_source, source, sources) {
		if (!source->count || !table_row(&table))
			continue;
		table_text(&table, source->key);
		table_number(&table, source->count);
		table_duration(&table, source->total);
		table_duration(&table, source->max);
		table_number(&table, source->deferred);
		table_number(&table, source->unhandled);
	}
	table_end(&table);
}

/* Returns NULL if the recording did not ask for it. */
static const struct event_type *find_sign(const struct pass *pass, const struct memory_sign *sign)
{
	const struct type_table *types = timeline_types(pass->timeline);

	for (const struct event_type *type = types->types; type < types->types + types->count;
	     type++)
		if (!strcmp(type->system, sign->system) && !strcmp(type->name, sign->name))
			return type;
	return NULL;
}

static void write_sign(struct table *table, const char *label, const char *aspect, uint64_t count)
{
	if (!table_row(table))
		return;
	table_text(table, label);
	table_text(table, aspect);
	table_number(table, count);
}

static void write_memory(struct sections *sections, const struct overview *overview)
{
	static const struct column columns[] = {
		{ "WHAT", "name", -26 },
		{ "SIGN OF", "aspect", -11 },
		{ "COUNT", "count", 8 },
		{},
	};
	const struct pass *pass = overview->statistics.pass;
	const bool has_allocations = pass->counts[EVENT_ALLOCATE] ||
				     pass->counts[EVENT_PAGE_ALLOCATE];
	static char advice[128];
	const char *lack = advice;
	struct table table;

	snprintf(advice, sizeof(advice), "no memory events; record with %s",
		 tracer_options(pass->source->tracer, "'memory,vmscan:*,oom:mark_victim'").text);
	for (size_t i = 0; i < ARRAY_SIZE(memory_signs); i++)
		if (has_allocations || find_sign(pass, &memory_signs[i]))
			lack = NULL;
	if (!section_open(sections, &table, "memory", "Memory", columns, lack))
		return;
	if (has_allocations)
		write_sign(&table, "failed allocations", "errors", overview->failed_allocations);
	for (const struct memory_sign *sign = memory_signs;
	     sign < memory_signs + ARRAY_SIZE(memory_signs); sign++) {
		const struct event_type *type = find_sign(pass, sign);

		if (type)
			write_sign(&table, sign->label, sign->aspect,
				   overview->statistics.counts[type->index]);
	}
	table_end(&table);
}

static void write_disk(struct table *table, const struct disk *disk, uint64_t window)
{
	static const double percents[] = { 50, 99, 100 };
	char name[48];

	snprintf(name, sizeof(name), "%" PRIu64 ":%" PRIu64, disk->key >> DISK_MINOR_BITS,
		 disk->key & ((1U << DISK_MINOR_BITS) - 1));
	table_text(table, name);
	table_number(table, disk->requests.count);
	table_number(table, disk->bytes);
	write_share(table, disk->busy, window);
	write_mean(table, disk->queued, window);
	for (size_t i = 0; i < ARRAY_SIZE(percents); i++) {
		if (disk->requests.count)
			table_duration(table, histogram_percentile(&disk->requests, percents[i]));
		else
			table_none(table);
	}
	table_number(table, disk->errors);
}

static void write_disks(struct sections *sections, const struct overview *overview)
{
	static const struct column columns[] = {
		{ "DEVICE", "device", -7 },
		{ "REQUESTS", "count", 8 },
		{ "BYTES", "bytes", 12 },
		{ "BUSY", "busy_share", 6 },
		{ "IN FLIGHT", "mean_in_flight", 9 },
		{ "P50", "p50_ns", 8 },
		{ "P99", "p99_ns", 8 },
		{ "MAX", "max_ns", 8 },
		{ "ERRORS", "errors", 6 },
		{},
	};
	const struct pass *pass = overview->statistics.pass;
	const bool is_recorded = section_has_type(pass, "block", "block_rq_issue") &&
				 section_has_type(pass, "block", "block_rq_complete");
	struct table table;

	if (!section_open(sections, &table, "disks", "Block I/O", columns,
			  is_recorded ? NULL : "no block requests; record with -e 'block:*'"))
		return;
	map_for_each(const struct disk, disk, &overview->disks.disks)
		if (table_row(&table))
			write_disk(&table, disk, window_length(pass));
	table_end(&table);
}

/* Returns 0 or -ENOMEM. */
static int summary_write_resources(struct sections *sections, const struct overview *overview)
{
	if (write_cpus(sections, overview))
		return -ENOMEM;
	write_interrupts(sections, overview);
	write_memory(sections, overview);
	write_disks(sections, overview);
	return 0;
}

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
	return cmp_int(time_off_cpu(b), time_off_cpu(a)) ?: cmp_int(a->tid, b->tid);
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

	return cmp_int(tail_of(b), tail_of(a)) ?: strcmp(a->full_name, b->full_name);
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
