// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <sys/param.h>

#include "analysis/window.h"
#include "report/summary_resources.h"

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

	return tally_rising(b->busy + b->queued, a->busy + a->queued) ?: (a > b) - (a < b);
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
	const struct tally *sources = &overview->interrupts.sources;
	const bool is_recorded = interrupts_are_recorded(overview->statistics.pass);
	struct table table;

	if (!section_open(sections, &table, "interrupts", "Interrupts", columns,
			  is_recorded ? NULL : "no interrupts; record with -e irq"))
		return;
	for (size_t i = 0; i < sources->count; i++) {
		const struct interrupt_source *source = sources->rows[i];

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
	for (size_t i = 0; i < overview->disks.disks.count; i++)
		if (table_row(&table))
			write_disk(&table, overview->disks.disks.rows[i], window_length(pass));
	table_end(&table);
}

/* Returns 0 or -ENOMEM. */
int summary_write_resources(struct sections *sections, const struct overview *overview)
{
	if (write_cpus(sections, overview))
		return -ENOMEM;
	write_interrupts(sections, overview);
	write_memory(sections, overview);
	write_disks(sections, overview);
	return 0;
}
