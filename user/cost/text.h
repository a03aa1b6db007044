/* SPDX-License-Identifier: GPL-2.0-only */
/* What tracing is estimated to have cost, in a sentence or in JSON. */
#ifndef COST_TEXT_H
#define COST_TEXT_H

#include "base/output.h"
#include "cost/estimate.h"

struct cost_summary {
	char text[160];
};

struct cost_summary cost_summarize(const struct cost_estimate *estimate);
void cost_write_json(struct output *out, const struct cost_estimate *estimate);

#endif
