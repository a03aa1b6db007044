// SPDX-License-Identifier: GPL-2.0-only
/* What every report begins and ends with. */
#include "base/console.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/units.h"
#include "report/report.h"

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
}

static void write_loss(struct output *out, const struct timeline_totals *totals)
{
	if (!totals->lost) {
		output_string(out, "\nNo events were lost.\n");
		return;
	}
	output_char(out, '\n');
	output_color(out, COLOR_YELLOW);
	output_string(out, totals->uncounted ? "At least " : "");
	output_unsigned(out, totals->lost);
	output_string(out, " events were lost; what spans a gap is left out.");
	if (totals->overwritten) {
		output_string(out, " All CPUs are covered from ");
		units_write_time(out, totals->covered_from, 0);
		output_char(out, '.');
	}
	output_color(out, COLOR_NONE);
	output_char(out, '\n');
}

/* States any loss on stderr, for results that have no room for it. */
void report_note_loss(const struct pass *pass)
{
	const struct timeline_totals *totals = pass_totals(pass);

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

	if (request->json)
		output_string(&terminal->out, "}\n");
	else if (!request->folded)
		write_loss(&terminal->out, totals);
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
