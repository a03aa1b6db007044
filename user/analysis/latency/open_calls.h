/* SPDX-License-Identifier: GPL-2.0-only */
/* The syscalls, calls and spans that a recording ends inside. */
#ifndef ANALYSIS_LATENCY_OPEN_CALLS_H
#define ANALYSIS_LATENCY_OPEN_CALLS_H

#include "analysis/latency/latencies.h"
#include "analysis/pass.h"

int open_syscalls_add(struct latencies *latencies, const struct pass *pass);
int open_calls_add(struct latencies *latencies, const struct pass *pass);

#endif
