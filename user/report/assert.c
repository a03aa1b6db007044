// SPDX-License-Identifier: GPL-2.0-only
/* ktrace-report assert: budgets, whose verdict is the exit status. */
#include <inttypes.h>
#include <limits.h>

#include "analysis/compare/budgets.h"
#include "base/json.h"
#include "base/shell.h"
#include "base/units.h"
#include "report/table.h"

#define COMMAND_SIZE 8192
#define INDENT 11

static const struct {
	const char *word;
	const char *key;
	enum color color;
	int status;
} verdicts[] = {
	[VERDICT_HOLDS] = { "ok", "pass", COLOR_GREEN, 0 },
	[VERDICT_UNDECIDED] = { "UNDECIDED", "undecided", COLOR_YELLOW, 125 },
	[VERDICT_FAILS] = { "FAILED", "fail", COLOR_RED, 1 },
};

/* A limit is shown with all its digits, and so is a value that would otherwise seem to equal it. */
static struct units_text spell(const struct condition *condition, uint64_t value)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	struct units_text text = units_duration(value);
	double scaled = value;
	size_t unit = 0;

	for (; scaled >= 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		scaled /= 1000;
	if (!condition_is_of_time(condition))
		snprintf(text.text, sizeof(text.text), "%" PRIu64, value);
	else if (!strcmp(text.text, units_duration(condition->limit).text))
		snprintf(text.text, sizeof(text.text), "%.15g %s", scaled, units[unit]);
	return text;
}

static const char *name_of(const struct condition *condition, const struct ruling *ruling)
{
	return ruling->key.row ? ruling->key.row->full_name : condition->subject;
}

/* Others are the cause of a wait for a CPU, so that is shown with all tasks. */
static void choose_worst(char *options, size_t size, const struct latency *row)
{
	const struct sample *worst = &row->histogram.worst;
	int used = snprintf(options, size, "--replay --time %s..%s", units_time(worst->start).text,
			    units_time(worst->start + worst->duration + NSEC_PER_USEC).text);

	if (row->kind != LATENCY_RUNQUEUE && row->kind != LATENCY_TASK_RUNQUEUE)
		snprintf(options + used, size - used, " --tid %" PRId32, worst->tid);
}

/* Returns the command that shows why a condition failed, in @command; NULL if it did not fail. */
static const char *command_of(char *command, const struct condition *condition,
			      const struct ruling *ruling, const char *file)
{
	const struct latency *row = ruling->key.row;
	const bool is_call = row && row->kind == LATENCY_CALL;
	char options[2 * CONDITION_SIZE], word[CONDITION_SIZE], path[PATH_MAX];

	if (ruling->verdict != VERDICT_FAILS)
		return NULL;
	if (ruling->kind == RULING_LOST)
		snprintf(options, sizeof(options), "--info");
	else if (row &&
		 (condition_is_of_time(condition) || !(is_call || row->kind == LATENCY_SYSCALL)))
		choose_worst(options, sizeof(options), row);
	else
		snprintf(options, sizeof(options), "--replay%s --event %s",
			 condition->metric == METRIC_ERRORS ? " --failed" : "",
			 shell_quote(is_call ? row->name : name_of(condition, ruling), word,
				     sizeof(word)));
	snprintf(command, COMMAND_SIZE, "ktrace-read %s %s%s", options, *file == '-' ? "./" : "",
		 shell_quote(file, path, sizeof(path)));
	return command;
}

static void write_doubt(struct output *out, const struct ruling *ruling)
{
	if (ruling->evidence.unseen == UNSEEN_ANY) {
		output_string(out, "; part of the file is missing");
		return;
	}
	output_string(out, "; up to ");
	output_unsigned(out, ruling->evidence.unseen);
	output_string(out, " more may be lost");
}

static void write_line(struct output *out, const struct condition *condition,
		       const struct ruling *ruling, const char *command)
{
	const struct latency *row = ruling->key.row;

	output_color(out, verdicts[ruling->verdict].color);
	output_string(out, verdicts[ruling->verdict].word);
	output_color(out, COLOR_NONE);
	output_spaces(out, INDENT - (int)strlen(verdicts[ruling->verdict].word));
	escape_string(out, name_of(condition, ruling));
	output_char(out, ' ');
	output_string(out, condition_metric_name(condition).text);
	output_char(out, ' ');
	output_string(out, condition_comparison_name(condition));
	output_char(out, ' ');
	output_string(out, spell(condition, condition->limit).text);
	if (ruling->kind == RULING_UNSEEN) {
		output_string(out, ": other rows may match");
	} else {
		output_string(out, ": measured ");
		output_string(out, spell(condition, ruling->value).text);
	}
	if (row && condition->metric != METRIC_COUNT) {
		output_string(out, " in ");
		output_unsigned(out, row->histogram.count);
		output_string(out, row->histogram.count == 1 ? " sample" : " samples");
	}
	if (ruling->verdict == VERDICT_UNDECIDED)
		write_doubt(out, ruling);
	output_char(out, '\n');
	if (!command)
		return;
	output_spaces(out, INDENT);
	output_string(out, "See it: ");
	escape_string(out, command);
	output_char(out, '\n');
}

/* --top limits only the rows of each glob that hold. */
static void write_text(struct output *out, const struct request *request,
		       const struct budgets *budgets)
{
	uint64_t place = 0, hidden = 0;
	char command[COMMAND_SIZE];
	size_t budget = 0;

	map_for_each(const struct ruling, ruling, &budgets->rulings) {
		const struct condition *condition = &budgets->list[ruling->key.budget].condition;

		place = ruling->key.budget == budget ? place + 1 : 1;
		budget = ruling->key.budget;
		if (request->top && place > request->top && ruling->verdict == VERDICT_HOLDS)
			hidden++;
		else
			write_line(out, condition, ruling,
				   command_of(command, condition, ruling, request->file));
	}
	if (!hidden)
		return;
	output_string(out, "... and ");
	output_unsigned(out, hidden);
	output_string(out, " more that hold; --top 0 shows all\n");
}

static void write_known(struct table *table, bool is_known, uint64_t value)
{
	if (!is_known)
		table_none(table);
	else if (table_json_value(table))
		output_unsigned(table->out, value);
}

static void write_json(struct output *out, const struct request *request,
		       const struct budgets *budgets)
{
	static const struct column columns[] = { { .key = "condition" },
						 { .key = "name" },
						 { .key = "metric" },
						 { .key = "comparison" },
						 { .key = "limit" },
						 { .key = "value" },
						 { .key = "count" },
						 { .key = "unseen" },
						 { .key = "result" },
						 { .key = "replay" },
						 {} };
	char command[COMMAND_SIZE];
	struct table table;

	json_string(out, "result", verdicts[budgets->verdict].key);
	table_begin(&table, out, request, "rows", columns);
	map_for_each(const struct ruling, ruling, &budgets->rulings) {
		const struct condition *condition = &budgets->list[ruling->key.budget].condition;
		const struct latency *row = ruling->key.row;

		table_row(&table);
		table_text(&table, request->words[ruling->key.budget]);
		table_text(&table, name_of(condition, ruling));
		table_text(&table, condition_metric_name(condition).text);
		table_text(&table, condition_comparison_name(condition));
		write_known(&table, true, condition->limit);
		write_known(&table, ruling->kind != RULING_UNSEEN, ruling->value);
		write_known(&table, ruling->kind != RULING_UNSEEN,
			    row ? row->histogram.count : ruling->value);
		write_known(&table, ruling->evidence.unseen != UNSEEN_ANY, ruling->evidence.unseen);
		table_text(&table, verdicts[ruling->verdict].key);
		table_text(&table, command_of(command, condition, ruling, request->file));
	}
	table_end(&table);
}

static int show(const struct request *request, const struct pass *pass,
		const struct budgets *budgets, struct error *error)
{
	struct terminal terminal;
	int err;

	report_begin(&terminal, request, pass);
	(request->json ? write_json : write_text)(&terminal.out, request, budgets);
	err = report_end(&terminal, request, pass, error);
	/* A reader that has seen enough must not turn a failure into a success. */
	return err && err != -EPIPE ? err : verdicts[budgets->verdict].status;
}

static int assert_run(const struct request *request, struct error *error)
{
	struct budgets budgets = {};
	struct pass pass;
	int err = budgets_parse(&budgets, request->words, request->word_count, error);

	err = err ?: pass_open(&pass, request->file, &request->filter, error);
	if (err) {
		budgets_release(&budgets);
		return err;
	}
	err = budgets_read(&budgets, &pass, error) ?: show(request, &pass, &budgets, error);
	budgets_release(&budgets);
	pass_close(&pass);
	return err;
}

const struct report assert_report = {
	.name = "assert",
	.operands = "CONDITION... FILE",
	.summary = "check budgets, such as 'syscall:read p99 < 2ms'",
	.takes = REPORT_WORDS,
	.run = assert_run,
};
