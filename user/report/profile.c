// SPDX-License-Identifier: GPL-2.0-only
/* ktrace-report profile: where the CPUs' time went, or whatever else was sampled. */
#include "analysis/profile/profile.h"
#include "base/console.h"
#include "base/json.h"
#include "export/folded.h"
#include "report/stacks.h"

static const char *unit_of(const struct profile_counter *counter)
{
	return counter->is_clock ? NULL : counter->name.text;
}

static void list_counters(const struct profile *profile, const struct profile_counter *but,
			  char *text, size_t size)
{
	size_t used = 0;

	for (size_t i = 0; i < profile->count && used < size; i++)
		if (profile->counters[i] != but)
			used += snprintf(text + used, size - used, "%s%s", used ? ", " : "",
					 profile->counters[i]->name.text);
}

static int choose(const struct profile_counter **result, const struct profile *profile,
		  const struct request *request, struct error *error)
{
	char names[512] = "";

	for (size_t i = 0; i < profile->count; i++) {
		if (request->counter &&
		    strcmp(request->counter, profile->counters[i]->name.text) != 0)
			continue;
		*result = profile->counters[i];
		list_counters(profile, *result, names, sizeof(names));
		if (*names && !request->counter)
			console_note("this is %s alone; --counter chooses another: %s",
				     (*result)->name.text, names);
		return 0;
	}
	list_counters(profile, NULL, names, sizeof(names));
	return error_set(error, -ENOENT, "--counter %s: %s has samples only of %s",
			 request->counter, request->file, names);
}

static int write_table(struct output *out, const struct request *request,
		       const struct profile_counter *counter, const char *summary)
{
	const struct stack_tree *tree = &counter->tree;

	if (request->json) {
		json_string(out, "counter", counter->name.text);
		json_unsigned(out, "samples", tree->charges);
		json_unsigned(out, counter->is_clock ? "total_ns" : "total", tree->root.total);
		stacks_json_share(out, "cut_share", stacks_cut_share(tree));
	} else {
		output_string(out, counter->name.text);
		output_string(out, ": ");
		output_string(out, summary);
		output_string(out, "\n\n");
	}
	return stacks_write_functions(out, request, tree, unit_of(counter));
}

static int show(const struct request *request, const struct pass *pass,
		const struct profile_counter *counter, struct error *error)
{
	const char *unit = unit_of(counter);
	const struct stacks_summary summary = stacks_summarize(&counter->tree, "samples", unit);
	const struct flame flame = {
		.tree = &counter->tree,
		.title = unit ?: "Time on a CPU",
		.subtitle = summary.text,
		.unit = unit,
		.color = flame_warm,
	};
	struct terminal terminal;
	int err = stacks_draw(request, pass, &flame, error), ended;

	if (err)
		return err;
	report_begin(&terminal, request, pass);
	if (request->folded)
		folded_write(&terminal.out, &counter->tree);
	else
		err = write_table(&terminal.out, request, counter, summary.text);
	ended = report_end(&terminal, request, pass, error);
	return err ? error_no_memory(error) : ended;
}

static int explain_lack(const struct pass *pass, struct error *error)
{
	if (!stacks_were_asked(pass, ITEM_SAMPLE))
		return pass_lacks(pass, "samples", "sample", error);
	return error_set(error, -ENODATA, "%s has no samples, as its tasks hardly ran; %s",
			 pass->source->name,
			 "record for longer, raise the rate (-e sample:999), or see offcpu");
}

static int profile_run(const struct request *request, struct error *error)
{
	const struct profile_counter *counter = NULL;
	struct profile profile = {};
	struct pass pass;
	int err = pass_open(&pass, request->file, &request->filter, error);

	if (err)
		return err;
	err = profile_read(&profile, &pass, error);
	if (!err)
		err = profile.count ? choose(&counter, &profile, request, error) :
				      explain_lack(&pass, error);
	if (counter)
		err = show(request, &pass, counter, error);
	profile_release(&profile);
	pass_close(&pass);
	return err;
}

const struct report profile_report = {
	.name = "profile",
	.summary = "where CPU time went, by function",
	.takes = REPORT_FOLDED | REPORT_SVG | REPORT_COUNTER,
	.run = profile_run,
};
