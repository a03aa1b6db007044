/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling the user what tracing is estimated to have cost. */
#ifndef READ_COST_H
#define READ_COST_H

#include "base/output.h"
#include "timeline/cost.h"

struct cost_summary {
	char text[160];
};

struct cost_summary cost_summarize(const struct cost_estimate *estimate);
void cost_write_json(struct output *out, const struct cost_estimate *estimate);
void cost_warn(const struct cost_estimate *estimate);

#endif
