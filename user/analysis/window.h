/* SPDX-License-Identifier: GPL-2.0-only */
/* The time that statistics are about: all CPUs are covered, the machine is awake, --time allows. */
#ifndef ANALYSIS_WINDOW_H
#define ANALYSIS_WINDOW_H

#include "analysis/pass.h"

uint64_t window_overlap(const struct pass *pass, uint64_t from, uint64_t to);
uint64_t window_offline(const struct pass *pass, size_t stream);

/* Its length so far. */
static inline uint64_t window_length(const struct pass *pass)
{
	return window_overlap(pass, pass_totals(pass)->first, pass_totals(pass)->last);
}

#endif
