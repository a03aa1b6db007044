// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "base/json.h"
#include "cost/text.h"

struct cost_summary cost_summarize(const struct cost_estimate *estimate)
{
	struct cost_summary summary;

	snprintf(summary.text, sizeof(summary.text),
		 "%.2f%% of CPU time, %.2f%% on the busiest CPU%s", 100 * estimate->share,
		 100 * estimate->busiest_share,
		 estimate->omits_others ? ", without the tasks outside the target" : "");
	return summary;
}

static void write_share(struct output *out, const char *key, double share)
{
	char text[32];

	snprintf(text, sizeof(text), "%.4g", share);
	json_key(out, key);
	output_string(out, text);
}

/* Writes the member "cost" of an object. */
void cost_write_json(struct output *out, const struct cost_estimate *estimate)
{
	json_key(out, "cost");
	if (!estimate->is_known) {
		output_string(out, "null");
		return;
	}
	output_string(out, "{\"ns\":");
	output_unsigned(out, estimate->hooks_ns + estimate->reader_ns);
	json_unsigned(out, "hooks_ns", estimate->hooks_ns);
	json_unsigned(out, "reader_ns", estimate->reader_ns);
	write_share(out, "share", estimate->share);
	write_share(out, "busiest_share", estimate->busiest_share);
	json_key(out, "omits_others");
	output_string(out, estimate->omits_others ? "true" : "false");
	output_string(out, ",\"drop\":[");
	for (size_t i = 0; i < estimate->drop_count; i++) {
		output_string(out, i ? ",{\"name\":" : "{\"name\":");
		json_string(out, NULL, estimate->drop[i].name);
		write_share(out, "share", estimate->drop[i].share);
		output_char(out, '}');
	}
	output_string(out, "]}");
}
