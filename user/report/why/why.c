// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/json.h"
#include "base/units.h"
#include "picture/chain.h"
#include "report/why/why.h"

#define FINDINGS_SHOWN 5

static void write_closing(struct output *out, const struct stalls *stalls, size_t shown)
{
	const struct pass *pass = stalls->history.pass;
	struct words words = {};

	if (!shown)
		words_add(&words, "No wait of %s or more passes the filters.\n",
			  units_duration(stalls_least(stalls)).text);
	if (shown < stalls->groups.count)
		words_add(&words, "\n... and %zu lesser findings; --top 0 shows all\n",
			  stalls->groups.count - shown);
	if (stalls->across_gaps)
		words_add(&words, "\n%" PRIu64 " waits span a gap, and are not explained.\n",
			  stalls->across_gaps);
	if (!pass->counts[EVENT_WAKING] && !pass->counts[EVENT_WAKEUP])
		words_add(&words, "\nThe recording has no wake-ups to follow; add -e sched.\n");
	if (!pass->counts[EVENT_SYS_ENTER])
		words_add(&words, "\nWith no syscalls, idleness may look like a stall.\n");
	output_string(out, words.text);
}

static int present(const struct request *request, const struct stalls *stalls, struct error *error)
{
	size_t most = request->has_top ? request->top : request->json ? 0 : FINDINGS_SHOWN;
	size_t shown = most && most < stalls->groups.count ? most : stalls->groups.count;
	const struct pass *pass = stalls->history.pass;
	struct terminal terminal;
	struct output *out = &terminal.out;

	report_begin(&terminal, request, pass);
	if (stalls->firing.actor && !stalls->has_at)
		(request->json ? why_write_firing_json : why_write_firing_text)(out, request,
										&stalls->firing);
	if (request->json) {
		json_unsigned(out, "across_gaps", stalls->across_gaps);
		output_string(out, ",\"rows\":[");
	}
	for (size_t i = 0; i < shown; i++)
		(request->json ? why_write_json : why_write_text)(out, request, stalls, i);
	if (request->json)
		output_char(out, ']');
	else
		write_closing(out, stalls, shown);
	return report_end(&terminal, request, pass, error);
}

static int write_picture(const char *path, const struct stalls *stalls, struct error *error)
{
	const struct stall *stall;

	if (!stalls->groups.count)
		return error_set(error, -ENODATA, "%s: there is no wait to draw", path);
	stall = stalls->groups.rows[0];
	return episode_draw(path, why_title(stall).text, stall->chain, error);
}

static int why_run(const struct request *request, struct error *error)
{
	struct stalls stalls = { .has_at = request->has_at, .at = request->at };
	struct pass pass;
	int err;

	if (request->filter.failed)
		return error_set(error, -EINVAL,
				 "--failed: a wait does not fail; try syscalls --failed");
	err = pass_open(&pass, request->file, &request->filter, error);
	if (err)
		return err;
	err = stalls_find(&stalls, &pass, error);
	if (!err && !pass.counts[EVENT_SWITCH])
		err = pass_lacks(&pass, "context switches", "sched", error);
	if (!err && request->svg)
		err = write_picture(request->svg, &stalls, error);
	err = err ?: present(request, &stalls, error);
	stalls_release(&stalls);
	pass_close(&pass);
	return err;
}

const struct report why_report = {
	.name = "why",
	.summary = "the worst stalls, each followed back to its cause",
	.takes = REPORT_SVG | REPORT_AT,
	.run = why_run,
};
