/* SPDX-License-Identifier: GPL-2.0-only */
/* The things that ktrace-report does. Each is a file of its own, and a line in reports.h. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "analysis/pass.h"
#include "base/console.h"

struct exporter;
struct report;

/**
 * struct request - the command line
 * @report: what to do
 * @words: the operands between the report's name and @file
 * @word_count: how many
 * @file: the last operand
 * @json: whether results are for programs
 * @no_pager: whether to write straight to a terminal
 * @wants_help: whether --help was given
 * @wants_version: whether --version was
 * @folded: whether --folded was
 * @histograms: whether --histograms was
 * @svg: the picture to write, or NULL
 * @counter: the perf event whose samples count, or NULL
 * @exporter: the format to convert to, or NULL
 * @output: the file to convert into, or NULL
 * @top: the most rows of a table for people; 0 for all
 * @has_top: whether that was given
 * @at: the time to explain, in ns
 * @has_at: whether there is one
 * @filter: which events count
 */
struct request {
	const struct report *report;
	char **words;
	int word_count;
	const char *file;
	bool json;
	bool no_pager;
	bool wants_help;
	bool wants_version;
	bool folded;
	bool histograms;
	const char *svg;
	const char *counter;
	const struct exporter *exporter;
	const char *output;
	uint64_t top;
	bool has_top;
	uint64_t at;
	bool has_at;
	struct filter filter;
};

/* What a report takes besides a file and the common options. */
enum report_takes {
	REPORT_FOLDED = 1 << 0,
	REPORT_SVG = 1 << 1,
	REPORT_WORDS = 1 << 2,
	REPORT_COUNTER = 1 << 3,
	REPORT_AT = 1 << 4,
	REPORT_HISTOGRAMS = 1 << 5,
	REPORT_EXPORT = 1 << 6,
};

/**
 * struct report - one thing to do
 * @name: its first operand
 * @operands: what --help shows after that; NULL for "FILE"
 * @summary: its line in --help
 * @takes: bits of enum report_takes
 * @run: does it, and returns the exit status or a negative errno
 */
struct report {
	const char *name;
	const char *operands;
	const char *summary;
	unsigned int takes;
	int (*run)(const struct request *request, struct error *error);
};

int request_parse(struct request *request, int argc, char **argv, struct error *error);
void request_describe(struct output *out);

/* Between these, a report writes members of its JSON object, or its text. */
void report_begin(struct terminal *terminal, const struct request *request,
		  const struct pass *pass);
int report_end(struct terminal *terminal, const struct request *request, const struct pass *pass,
	       struct error *error);
void report_note_loss(const struct pass *pass);
void report_note_source(const struct pass *pass);
void report_heading(struct output *out, const char *heading);

#endif
