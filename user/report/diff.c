// SPDX-License-Identifier: GPL-2.0-only
/* ktrace-report diff: what changed between two recordings, the largest first. */
#include <inttypes.h>
#include <sys/param.h>

#include "base/console.h"
#include "base/json.h"
#include "base/units.h"
#include "picture/flame_diff.h"
#include "report/table.h"

/* Below this many samples, the p99 is the maximum. */
#define FEW_LATENCIES 100

static const char *const side_keys[DIFF_SIDES] = { "before", "after" };

static const struct column latency_columns[] = {
	{ "NAME", "name", -24 },     { "COUNT", NULL, 14 },	   { "P50", NULL, 20 },
	{ "P99", NULL, 20 },	     { "MAX", NULL, 20 },	   { NULL, "before", 0 },
	{ NULL, "after", 0 },	     { "TOTAL", "change_ns", 11 }, { NULL, "status", 0 },
	{ NULL, "small_sample", 0 }, { "NOTE", NULL, -1 },	   {}
};

static const struct column task_columns[] = {
	{ "TASK", "comm", -24 },       { "STATE", "state", -8 },
	{ "BEFORE", "before_ns", 10 }, { "AFTER", "after_ns", 10 },
	{ "CHANGE", "change_ns", 11 }, { "PER SECOND", "rate_change", 10 },
	{ NULL, "status", 0 },	       { NULL, "small_sample", 0 },
	{ "NOTE", NULL, -1 },	       {},
};

static const struct column function_columns[] = {
	{ "FUNCTION", "name", -34 },
	{ "BEFORE", "before_ns", 10 },
	{ "AFTER", "after_ns", 10 },
	{ "CHANGE", "change_ns", 11 },
	{ "PER SECOND", "rate_change", 10 },
	{ NULL, "status", 0 },
	{ NULL, "small_sample", 0 },
	{ "NOTE", NULL, -1 },
	{},
};

static const struct {
	const char *key;
	const char *heading;
	const struct column *columns;
	const char *events;
} parts[DIFF_PARTS] = {
	[DIFF_LATENCIES] = { "rows", "Latencies", latency_columns, NULL },
	[DIFF_TASKS] = { "tasks", "Time by task", task_columns, "sched" },
	[DIFF_PROFILE] = { "profile", "Time on a CPU", function_columns, "sample" },
	[DIFF_OFFCPU] = { "offcpu", "Time off a CPU", function_columns, "offcpu" },
};

static void write_pair(struct table *table, const struct change *change, double percent)
{
	struct units_text sides[DIFF_SIDES] = { { "-" }, { "-" } };
	char text[2 * sizeof(*sides) + 8];

	for (int when = 0; when < DIFF_SIDES; when++) {
		const struct histogram *histogram = change->histograms[when];

		if (!percent)
			snprintf(sides[when].text, sizeof(sides[when].text), "%" PRIu64,
				 change->counts[when]);
		else if (histogram)
			sides[when] = units_duration(histogram_percentile(histogram, percent));
	}
	snprintf(text, sizeof(text), "%s -> %*s", sides[DIFF_BEFORE].text, percent ? 8 : 5,
		 sides[DIFF_AFTER].text);
	table_text(table, text);
}

static void write_histogram(struct table *table, const struct histogram *histogram)
{
	struct output *out = table->out;

	if (!histogram) {
		table_none(table);
	} else if (table_json_value(table)) {
		output_string(out, "{\"count\":");
		output_unsigned(out, histogram->count);
		json_unsigned(out, "errors", histogram->errors);
		json_unsigned(out, "total_ns", histogram->total);
		json_unsigned(out, "p50_ns", histogram_percentile(histogram, 50));
		json_unsigned(out, "p90_ns", histogram_percentile(histogram, 90));
		json_unsigned(out, "p99_ns", histogram_percentile(histogram, 99));
		json_unsigned(out, "max_ns", histogram->worst.duration);
		output_char(out, '}');
	}
}

static void write_difference(struct table *table, const uint64_t ns[DIFF_SIDES])
{
	const uint64_t size = MAX(ns[DIFF_BEFORE], ns[DIFF_AFTER]) -
			      MIN(ns[DIFF_BEFORE], ns[DIFF_AFTER]);
	const bool is_less = ns[DIFF_AFTER] < ns[DIFF_BEFORE];
	char text[48];

	if (table->request->json) {
		table_json_value(table);
		output_string(table->out, is_less ? "-" : "");
		output_unsigned(table->out, size);
		return;
	}
	snprintf(text, sizeof(text), "%c%s", is_less ? '-' : '+', units_duration(size).text);
	table_text(table, size ? text : "0");
}

static void write_rate(struct table *table, const struct diff *diff, const struct change *change)
{
	const uint64_t expected = diff_scaled(diff, change->ns[DIFF_BEFORE]);
	const double ratio = expected ? (double)change->ns[DIFF_AFTER] / expected : 0;
	char text[48];

	if (!expected) {
		table_none(table);
	} else if (table->request->json) {
		table_share(table, ratio - 1);
	} else {
		snprintf(text, sizeof(text), ratio < 10 ? "%+.0f%%" : "x%.0f",
			 ratio < 10 ? 100 * (ratio - 1) : ratio);
		table_text(table, text);
	}
}

static bool is_small(const struct change *change, enum diff_part part)
{
	const uint64_t before = change->counts[DIFF_BEFORE], after = change->counts[DIFF_AFTER];

	if (part == DIFF_LATENCIES)
		return MIN(before ?: after, after ?: before) < FEW_LATENCIES;
	return part != DIFF_TASKS && MAX(before, after) < DIFF_FEW_STACKS;
}

static void write_note(struct table *table, const struct change *change, enum diff_part part)
{
	const struct histogram *before = change->histograms[DIFF_BEFORE];
	const struct histogram *after = change->histograms[DIFF_AFTER];
	const char *status = "both";
	char note[128] = "";
	int used = 0;

	if (!change->counts[DIFF_BEFORE] || !change->counts[DIFF_AFTER]) {
		status = change->counts[DIFF_AFTER] ? "new" : "gone";
		used = snprintf(note, sizeof(note), ", %s", status);
	} else if (before && before->errors != after->errors) {
		used = snprintf(note, sizeof(note), ", errors %" PRIu64 " -> %" PRIu64,
				before->errors, after->errors);
	}
	if (is_small(change, part))
		snprintf(note + used, sizeof(note) - used, ", small sample");
	table_text(table, status);
	section_flag(table, is_small(change, part));
	if (*note)
		table_text(table, note + strlen(", "));
}

static void write_change(struct table *table, const struct diff *diff, const struct change *change,
			 enum diff_part part)
{
	static const char *const states[THREAD_STATES] = {
		[THREAD_RUNNING] = "running",
		[THREAD_RUNNABLE] = "runnable",
		[THREAD_BLOCKED] = "blocked",
	};

	table_text(table, change_name(change));
	if (part == DIFF_LATENCIES) {
		write_pair(table, change, 0);
		write_pair(table, change, 50);
		write_pair(table, change, 99);
		write_pair(table, change, 100);
		write_histogram(table, change->histograms[DIFF_BEFORE]);
		write_histogram(table, change->histograms[DIFF_AFTER]);
		write_difference(table, change->ns);
	} else {
		if (part == DIFF_TASKS)
			table_text(table, states[change->key.state]);
		table_duration(table, change->ns[DIFF_BEFORE]);
		table_duration(table, change->ns[DIFF_AFTER]);
		write_difference(table, change->ns);
		write_rate(table, diff, change);
	}
	write_note(table, change, part);
}

static bool takes_list(const struct tracer *tracer, const char *list)
{
	const struct tracer_options ours = tracer_options(&ktracer_tracer, list);

	return !strcmp(tracer_options(tracer, list).text, ours.text);
}

static void write_part(struct sections *sections, const struct diff *diff, enum diff_part part,
		       char *lack, size_t size)
{
	const bool has_before = diff_side_has(&diff->sides[DIFF_BEFORE], part);
	const bool has_after = diff_side_has(&diff->sides[DIFF_AFTER], part);
	const struct source *lacking =
		diff->sides[has_before ? DIFF_AFTER : DIFF_BEFORE].pass.source;
	const struct map *changes = &diff->changes[part];
	struct table table;

	if (!has_before || !has_after)
		snprintf(lack, size, "%s no such events; record both with %s-e %s",
			 has_before ? "AFTER has" :
			 has_after  ? "BEFORE has" :
				      "the recordings have",
			 takes_list(lacking->tracer, parts[part].events) ? "" : "ktrace-read ",
			 parts[part].events);
	if (!section_open(sections, &table, parts[part].key, parts[part].heading,
			  parts[part].columns, has_before && has_after ? NULL : lack))
		return;
	map_for_each(const struct change, change, changes) {
		if (part != DIFF_LATENCIES && !change->ns[DIFF_BEFORE] && !change->ns[DIFF_AFTER])
			continue;
		if (table_row(&table))
			write_change(&table, diff, change, part);
	}
	table_end(&table);
}

static void write_side_text(struct output *out, const struct diff_side *side, const char *label)
{
	const uint64_t lost = pass_totals(&side->pass)->lost;

	output_string(out, label);
	escape_string(out, side->pass.source->name);
	output_string(out, ", ");
	units_write_duration(out, side->length);
	output_string(out, ", ");
	if (lost) {
		output_color(out, COLOR_YELLOW);
		output_string(out, timeline_lost_bound(pass_totals(&side->pass)));
		output_unsigned(out, lost);
		output_string(out, " events lost; what spans a gap is left out");
		output_color(out, COLOR_NONE);
	} else {
		output_string(out, "no events lost");
	}
	output_string(out, side->pass.source->warning.text[0] ? "; not whole\n" : "\n");
}

static void write_sides(struct output *out, const struct request *request, const struct diff *diff)
{
	const struct diff_side *sides = diff->sides;

	if (!request->json) {
		write_side_text(out, &sides[DIFF_BEFORE], "Before: ");
		write_side_text(out, &sides[DIFF_AFTER], "After:  ");
		output_char(out, '\n');
		return;
	}
	output_string(out, "{\"lost\":");
	output_unsigned(out, pass_totals(&sides[DIFF_BEFORE].pass)->lost +
				     pass_totals(&sides[DIFF_AFTER].pass)->lost);
	for (int when = 0; when < DIFF_SIDES; when++) {
		json_key(out, side_keys[when]);
		output_string(out, "{\"file\":");
		json_string(out, NULL, sides[when].pass.source->name);
		json_unsigned(out, "length_ns", sides[when].length);
		json_unsigned(out, "lost", pass_totals(&sides[when].pass)->lost);
		output_char(out, '}');
	}
}

static void write_warnings(const struct diff *diff)
{
	const char *lists[DIFF_SIDES];

	for (int when = 0; when < DIFF_SIDES; when++) {
		const struct source *source = diff->sides[when].pass.source;

		lists[when] = status_get(&source->status, "events") ?: "";
		console_warn(&source->caveat);
		console_warn(&source->warning);
	}
	if (strcmp(lists[DIFF_BEFORE], lists[DIFF_AFTER]) != 0)
		console_note("rows may come or go because the event lists differ: %s, then %s",
			     lists[DIFF_BEFORE], lists[DIFF_AFTER]);
}

static int show(const struct request *request, const struct diff *diff, struct error *error)
{
	struct terminal terminal;
	struct sections sections = { .out = &terminal.out, .request = request };
	char lacks[DIFF_PARTS][96];
	int err;

	terminal_open(&terminal, !request->no_pager && !request->json);
	write_sides(&terminal.out, request, diff);
	for (int part = 0; part < DIFF_PARTS; part++)
		write_part(&sections, diff, part, lacks[part], sizeof(lacks[part]));
	sections_end(&sections);
	output_string(&terminal.out, request->json ? "}\n" : "");
	err = console_finish(&terminal, 0, error);
	write_warnings(diff);
	return err;
}

/* --time may choose part of one recording and none of the other, where all would seem to be new. */
static int check_lengths(const struct request *request, const struct diff *diff,
			 struct error *error)
{
	for (int when = 0; when < DIFF_SIDES; when++)
		if (request->filter.times.count && !diff->sides[when].length)
			return error_set(error, -ENODATA, "--time: none of it lies in %s; %s",
					 diff->sides[when].pass.source->name,
					 "give a range for each file");
	return 0;
}

static int diff_run(const struct request *request, struct error *error)
{
	const char *const paths[DIFF_SIDES] = { request->words[0], request->file };
	struct diff diff;
	int err;

	if (request->word_count != 1)
		return error_set(error, -EINVAL,
				 "diff takes BEFORE AFTER; see ktrace-report --help");
	err = diff_read(&diff, paths, &request->filter, error);
	if (!err)
		err = check_lengths(request, &diff, error);
	if (!err && request->svg)
		err = flame_diff_write(&diff, request->svg, error);
	if (!err)
		err = show(request, &diff, error);
	diff_release(&diff);
	return err;
}

const struct report diff_report = {
	.name = "diff",
	.operands = "BEFORE AFTER",
	.summary = "what changed between two recordings, largest first",
	.takes = REPORT_WORDS | REPORT_SVG,
	.run = diff_run,
};
