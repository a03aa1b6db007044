// SPDX-License-Identifier: GPL-2.0-only
/* What every report begins and ends with. */
#include <ctype.h>
#include <limits.h>
#include <sys/param.h>

#include "analysis/pass.h"
#include "base/console.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/units.h"
#include "report/report.h"

static void write_json_absences(struct output *out, const struct pass *pass)
{
	size_t count = 0;

	for (size_t i = 0; i < pass->source->stream_count; i++) {
		if (!window_offline(pass, i))
			continue;
		output_string(out, count++ ? ",{\"cpu\":" : ",\"offline\":[{\"cpu\":");
		output_unsigned(out, pass->source->streams[i].cpu);
		json_unsigned(out, "ns", window_offline(pass, i));
		output_char(out, '}');
	}
	output_string(out, count ? "]" : "");
	if (pass_hotplug(pass)->slept)
		json_unsigned(out, "suspended_ns", pass_hotplug(pass)->slept);
	if (pass_totals(pass)->covered_to < pass_totals(pass)->last)
		json_unsigned(out, "covered_to_ns", pass_totals(pass)->covered_to);
}

/* Opens the terminal, and for JSON the report's object, once @pass has been read. */
void report_begin(struct terminal *terminal, const struct request *request, const struct pass *pass)
{
	terminal_open(terminal, !request->no_pager && !request->json);
	if (!request->json)
		return;
	output_string(&terminal->out, "{\"lost\":");
	output_unsigned(&terminal->out, pass_totals(pass)->lost);
	if (pass_totals(pass)->uncounted)
		json_unsigned(&terminal->out, "uncounted_losses", pass_totals(pass)->uncounted);
	write_json_absences(&terminal->out, pass);
}

/* Possible CPUs that never came may be hundreds, so those share one line. */
static void write_offline(struct output *out, const struct pass *pass)
{
	char never[8192 / CHAR_BIT] = {};
	struct units_text list;

	for (size_t i = 0; i < pass->source->stream_count; i++) {
		const uint32_t cpu = pass->source->streams[i].cpu;
		const uint64_t ns = window_offline(pass, i);

		if (ns && ns == window_length(pass) && cpu / CHAR_BIT < sizeof(never)) {
			setbit(never, cpu);
		} else if (ns) {
			output_string(out, "CPU ");
			output_unsigned(out, cpu);
			output_string(out, " was offline for ");
			units_write_duration(out, ns);
			output_string(out, ".\n");
		}
	}
	list = units_cpu_list(never, sizeof(never));
	if (!*list.text)
		return;
	output_string(out, strpbrk(list.text, ",-") ? "CPUs " : "CPU ");
	output_string(out, list.text);
	output_string(out, strpbrk(list.text, ",-") ? " were" : " was");
	output_string(out, " offline throughout.\n");
}

static void write_suspends(struct output *out, const struct hotplug *hotplug)
{
	if (!hotplug->slept)
		return;
	output_string(out, "The machine was suspended for ");
	units_write_duration(out, hotplug->slept);
	output_string(out, ", which counts as neither busy nor idle.\n");
}

static void write_loss(struct output *out, const struct timeline_totals *totals)
{
	char cover[COVER_TEXT_SIZE];

	if (totals->lost) {
		output_color(out, COLOR_YELLOW);
		output_string(out, totals->uncounted ? "At least " : "");
		output_unsigned(out, totals->lost);
	}
	output_string(out, totals->lost ? " events were lost; what spans a gap is left out." :
					  "No events were lost.");
	if (timeline_describe_cover(totals, cover)) {
		*cover = toupper(*cover);
		output_char(out, totals->lost && totals->covered_to < totals->last ? '\n' : ' ');
		output_string(out, cover);
		output_char(out, '.');
	}
	if (totals->lost)
		output_color(out, COLOR_NONE);
	output_char(out, '\n');
}

/* States any loss on stderr, for results that have no room for it. */
void report_note_loss(const struct pass *pass)
{
	const struct timeline_totals *totals = pass_totals(pass);
	char cover[COVER_TEXT_SIZE];

	if (totals->covered_to < totals->last && timeline_describe_cover(totals, cover))
		console_note("%s", cover);
	if (totals->lost)
		console_note("%s%llu events were lost", timeline_lost_bound(totals),
			     (unsigned long long)totals->lost);
}

/* Says on stderr what is amiss with the recording itself. */
void report_note_source(const struct pass *pass)
{
	console_warn(&pass->source->caveat);
	console_warn(&pass->source->warning);
}

/* States the loss, and closes what report_begin() opened. Returns 0 or a negative errno. */
int report_end(struct terminal *terminal, const struct request *request, const struct pass *pass,
	       struct error *error)
{
	const struct timeline_totals *totals = pass_totals(pass);
	int err;

	if (request->json) {
		output_string(&terminal->out, "}\n");
	} else if (!request->folded) {
		output_char(&terminal->out, '\n');
		write_offline(&terminal->out, pass);
		write_suspends(&terminal->out, pass_hotplug(pass));
		write_loss(&terminal->out, totals);
	}
	err = console_finish(terminal, 0, error);
	if (request->folded)
		report_note_loss(pass);
	report_note_source(pass);
	return err;
}

/* Writes a line of the program's own, in bold on a terminal. */
void report_heading(struct output *out, const char *heading)
{
	output_color(out, COLOR_BOLD);
	escape_string(out, heading);
	output_color(out, COLOR_NONE);
	output_char(out, '\n');
}
