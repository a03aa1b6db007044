// SPDX-License-Identifier: GPL-2.0-only
/* ktrace-report export: a recording in the format of another tool. */
#include <inttypes.h>

#include "base/console.h"
#include "export/exporter.h"
#include "report/destination.h"
#include "report/table.h"

static const struct column columns[] = {
	{ .key = "format" }, { .key = "file" },	   { .key = "items" },
	{ .key = "count" },  { .key = "omitted" }, {},
};

static int show_json(const struct request *request, const struct conversion *export,
		     struct error *error)
{
	struct terminal terminal;
	struct table table;

	report_begin(&terminal, request, export->pass);
	table_begin(&table, &terminal.out, request, "rows", columns);
	table_row(&table);
	table_text(&table, request->exporter->name);
	table_text(&table, request->output);
	table_text(&table, request->exporter->items);
	table_number(&table, export->written);
	table_number(&table, export->omitted);
	table_end(&table);
	return report_end(&terminal, request, export->pass, error);
}

/* The result is the file, so all that is said of it goes to stderr. */
static int show(const struct request *request, const struct conversion *export, const char *name,
		struct error *error)
{
	if (export->omitted)
		console_note("%" PRIu64 " %s", export->omitted, request->exporter->omissions);
	console_warn(&export->note);
	if (request->json)
		return show_json(request, export, error);
	report_note_loss(export->pass);
	report_note_source(export->pass);
	console_note("wrote %" PRIu64 " %s to %s", export->written, request->exporter->items, name);
	return 0;
}

static int convert(const struct request *request, struct pass *pass, struct error *error)
{
	struct destination destination;
	struct conversion export = { .pass = pass,
				     .input = request->file,
				     .out = &destination.out };
	int err = destination_open(&destination, request->output, error);

	if (err)
		return err;
	if (request->json && destination.is_stdout)
		err = error_set(error, -EINVAL, "--json and -o %s: both need the standard output",
				request->output);
	else
		err = request->exporter->write(&export, error);
	err = destination_close(&destination, err, error);
	return err ?: show(request, &export, destination.name, error);
}

static int export_run(const struct request *request, struct error *error)
{
	struct pass pass;
	int err;

	if (!request->exporter || !request->output || !*request->output)
		return error_set(error, -EINVAL, "export needs %s; see ktrace-report --help",
				 request->exporter ? "-o OUT" : "--format NAME");
	err = pass_open(&pass, request->file, &request->filter, error);
	if (err)
		return err;
	err = convert(request, &pass, error);
	pass_close(&pass);
	return err;
}

const struct report export_report = {
	.name = "export",
	.summary = "convert it for another tool, with --format and -o",
	.takes = REPORT_EXPORT,
	.run = export_run,
};
