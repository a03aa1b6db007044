// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "analysis/resources/power.h"
#include "base/number.h"
#include "base/units.h"
#include "report/table.h"

#define MICROJOULES_PER_JOULE 1e6

static const struct column idle_columns[] = {
	{ "CPU", "cpu", 4 },	   { "STATE", "state", 8 }, { "PERIODS", "count", 8 },
	{ "TIME", "time_ns", 10 }, { "SHARE", "share", 7 }, {},
};

static const struct column frequency_columns[] = {
	{ "CPU", "cpu", 4 },	   { "KHZ", "khz", 8 },	    { "CHANGES", "count", 8 },
	{ "TIME", "time_ns", 10 }, { "SHARE", "share", 7 }, {},
};

static const struct column wakeup_columns[] = {
	{ "WAKE-UPS", "count", 8 },
	{ "PER SEC", "per_second", 9 },
	{ "INTERRUPT", "interrupt", -22 },
	{ "TIMER", "timer", -24 },
	{ "TID", "tid", 7 },
	{ "TASK", "comm", -16 },
	{},
};

static const struct column energy_columns[] = {
	{ "ZONE", "zone", -20 },
	{ "NAME", "name", -12 },
	{ "JOULES", "joules", 12 },
	{ "TIME", "time_ns", 10 },
	{ "WATTS", "watts", 9 },
	{ "CERTAIN", "certain", -7 },
	{},
};

static void write_real(struct table *table, double value, int decimals)
{
	char text[48];

	snprintf(text, sizeof(text), "%.*f", decimals, value);
	if (!table->request->json)
		table_text(table, text);
	else if (table_json_value(table))
		output_string(table->out, text);
}

static void write_residencies(struct table *table, const struct power *power, bool is_idle)
{
	const struct map *rows = is_idle ? &power->idle : &power->frequencies;

	map_for_each(const struct residency, row, rows) {
		const struct power_cpu *cpu = &power->cpus[row->key.stream];
		uint64_t known = is_idle ? cpu->idle_known : cpu->frequency_known;

		if (!table_row(table))
			continue;
		table_number(table, row->key.cpu);
		table_number(table, row->key.level);
		table_number(table, row->entries);
		table_duration(table, row->time);
		if (known)
			table_share(table, (double)row->time / known);
		else
			table_none(table);
	}
	table_end(table);
}

static void write_wakeups(struct table *table, const struct power *power)
{
	map_for_each(const struct wakeup, row, &power->wakeups) {
		const struct idle_cause *cause = &row->key;

		if (!table_row(table))
			continue;
		table_number(table, row->count);
		if (power->time)
			write_real(table, (double)row->count * NSEC_PER_SEC / power->time, 1);
		else
			table_none(table);
		table_text(table, cause->interrupt[0] ? cause->interrupt : NULL);
		table_text(table, cause->timer[0] ? cause->timer : NULL);
		if (cause->serial)
			table_number(table, cause->tid);
		else
			table_none(table);
		table_text(table, cause->comm[0] ? cause->comm : NULL);
	}
	table_end(table);
}

/* @line is one of energy_describe()'s; anything else makes no row. */
static void write_zone(struct table *table, const char *line)
{
	char text[256], *rest = text, *words[5];
	uint64_t used, time;

	snprintf(text, sizeof(text), "%.*s", (int)strcspn(line, "\n"), line);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = strsep(&rest, " ");
	if (!words[4] || number_parse(words[2], 10, &used) || number_parse(words[3], 10, &time) ||
	    !time || !table_row(table))
		return;
	table_text(table, words[0]);
	table_text(table, words[1]);
	write_real(table, used / MICROJOULES_PER_JOULE, table->request->json ? 6 : 3);
	table_duration(table, time);
	write_real(table, used / MICROJOULES_PER_JOULE * NSEC_PER_SEC / time, 2);
	section_flag(table, !strcmp(words[4], "1"));
}

static void write_energy(struct sections *sections, const struct note *note)
{
	const char *lack = "no powercap (RAPL) counter was read while recording";
	struct table table;

	if (!section_open(sections, &table, "energy", "Energy, over the whole recording",
			  energy_columns, note ? NULL : lack))
		return;
	for (const char *line = note ? note->text : NULL; line; line = strchr(line, '\n')) {
		line += *line == '\n';
		write_zone(&table, line);
	}
	table_end(&table);
}

static void write_tables(struct sections *sections, const struct power *power)
{
	const struct pass *pass = power->pass;
	const char *lack = pass->counts[EVENT_IDLE] ? NULL : "no power:cpu_idle events";
	struct table table;

	if (section_open(sections, &table, "idle", "Idle states", idle_columns, lack))
		write_residencies(&table, power, true);

	if (!lack && !pass->counts[EVENT_VECTOR_ENTRY] && !pass->counts[EVENT_IRQ_ENTRY] &&
	    !pass->counts[EVENT_SWITCH])
		lack = "no irq or sched events";
	if (section_open(sections, &table, "rows", "Wake-ups from idle", wakeup_columns, lack))
		write_wakeups(&table, power);

	lack = pass->counts[EVENT_FREQUENCY] ? NULL : "no power:cpu_frequency events";
	if (section_open(sections, &table, "frequencies", "Frequencies", frequency_columns, lack))
		write_residencies(&table, power, false);

	write_energy(sections, notes_find(&pass->source->notes, "energy"));
}

static int write_report(const struct request *request, const struct power *power,
			struct error *error)
{
	const struct pass *pass = power->pass;
	struct terminal terminal;
	struct sections sections = { .out = &terminal.out, .request = request };

	if (!section_has_type(pass, "power", "cpu_idle") &&
	    !section_has_type(pass, "power", "cpu_frequency"))
		return pass_lacks(pass, "power:cpu_idle or power:cpu_frequency events", "power",
				  error);
	report_begin(&terminal, request, pass);
	write_tables(&sections, power);
	sections_end(&sections);
	return report_end(&terminal, request, pass, error);
}

static int power_run(const struct request *request, struct error *error)
{
	struct power power;
	struct pass pass;
	int err = pass_open(&pass, request->file, &request->filter, error);

	if (err)
		return err;
	err = power_analyse(&power, &pass, error) ?: write_report(request, &power, error);
	power_release(&power);
	pass_close(&pass);
	return err;
}

const struct report power_report = {
	.name = "power",
	.summary = "idle states, what ends them, frequencies and energy",
	.run = power_run,
};
