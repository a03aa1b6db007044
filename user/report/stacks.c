// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/json.h"
#include "base/units.h"
#include "report/stacks.h"

static double share_of(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / whole : 0;
}

double stacks_cut_share(const struct stack_tree *tree)
{
	return share_of(tree->cut_charges, tree->charges);
}

/* @charges is what the stacks are of, in the plural; @unit is what they weigh, or NULL for ns. */
struct stacks_summary stacks_summarize(const struct stack_tree *tree, const char *charges,
				       const char *unit)
{
	struct stacks_summary summary;
	char total[96];

	if (unit)
		snprintf(total, sizeof(total), "%" PRIu64 " %s", tree->root.total, unit);
	else
		snprintf(total, sizeof(total), "%s", units_duration(tree->root.total).text);
	snprintf(summary.text, sizeof(summary.text),
		 "%" PRIu64 " %.*s, %s in all; %.1f%% of the stacks are cut", tree->charges,
		 (int)strlen(charges) - (tree->charges == 1), charges, total,
		 100 * stacks_cut_share(tree));
	return summary;
}

void stacks_json_share(struct output *out, const char *key, double share)
{
	char text[32];

	snprintf(text, sizeof(text), "%.6g", share);
	json_key(out, key);
	output_string(out, text);
}

static void write_weight(struct table *table, uint64_t weight, uint64_t whole, const char *unit)
{
	table_share(table, share_of(weight, whole));
	if (unit)
		table_number(table, weight);
	else
		table_duration(table, weight);
}

/* Writes the table "rows" of each function's self and total weight. Returns 0 or -ENOMEM. */
int stacks_write_functions(struct output *out, const struct request *request,
			   const struct stack_tree *tree, const char *unit)
{
	const struct column columns[] = {
		{ "SELF", "self_share", 6 },
		{ unit ? "COUNT" : "TIME", unit ? "self" : "self_ns", 10 },
		{ "TOTAL", "total_share", 6 },
		{ unit ? "COUNT" : "TIME", unit ? "total" : "total_ns", 10 },
		{ "FUNCTION", "name", -36 },
		{ "FILE", NULL, -1 },
		{ NULL, "file", 0 },
		{}
	};
	struct table table;
	size_t count;
	struct stack_function **functions = stack_tree_functions(tree, &count);

	if (!functions)
		return -ENOMEM;
	table_begin(&table, out, request, "rows", columns);
	for (size_t i = 0; i < count; i++) {
		const struct stack_function *function = functions[i];

		if (!function->total || !table_row(&table))
			continue;
		write_weight(&table, function->self, tree->root.total, unit);
		write_weight(&table, function->total, tree->root.total, unit);
		table_text(&table, function->name);
		table_text(&table, *function->file ? basename(function->file) : NULL);
		table_text(&table, function->file);
	}
	table_end(&table);
	free(functions);
	return 0;
}

/* Writes the picture that --svg asks for, if any, with the loss after its subtitle. */
int stacks_draw(const struct request *request, const struct pass *pass, const struct flame *flame,
		struct error *error)
{
	const uint64_t lost = pass_totals(pass)->lost;
	struct flame whole = *flame;
	char subtitle[320];

	if (!request->svg)
		return 0;
	if (lost) {
		snprintf(subtitle, sizeof(subtitle), "%s; %s%" PRIu64 " events were lost",
			 flame->subtitle, timeline_lost_bound(pass_totals(pass)), lost);
		whole.subtitle = subtitle;
	}
	return flame_write(&whole, request->svg, error);
}

bool stacks_were_asked(const struct pass *pass, enum item_kind kind)
{
	return item_list_has(status_get(&pass->source->status, "events"), kind);
}
