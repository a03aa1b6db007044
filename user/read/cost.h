/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling the user that tracing has cost much. */
#ifndef READ_COST_H
#define READ_COST_H

#include "cost/estimate.h"

void cost_warn(const struct cost_estimate *estimate);

#endif
