/* SPDX-License-Identifier: GPL-2.0-only */
/* The most that a recording's losses can have hidden from its statistics. */
#ifndef ANALYSIS_COMPARE_UNSEEN_H
#define ANALYSIS_COMPARE_UNSEEN_H

#include "analysis/latency/latencies.h"
#include "analysis/pass.h"

/* Stands for any number, and leaves room to add to it. */
#define UNSEEN_ANY (1ULL << 63)

struct unseen {
	const struct pass *pass;
	uint64_t *latest; /* by stream, the time of its latest event */
	uint64_t gap_end; /* the latest time at which any stream was in a gap */
	uint64_t events; /* the missing events that --time and --cpu might have passed */
	uint64_t missed; /* the hits of probes that the kernel skipped */
	/* By kind, the ends that were seen after a loss, and whose beginnings were not. */
	uint64_t unpaired[LATENCY_KINDS];
	uint64_t longest; /* once finished, the longest that any sample can have been */
};

int unseen_init(struct unseen *unseen, const struct pass *pass);
void unseen_see(struct unseen *unseen, const struct event *event);
void unseen_finish(struct unseen *unseen);
uint64_t unseen_events(const struct unseen *unseen, bool are_probes);
uint64_t unseen_samples(const struct unseen *unseen, enum latency_kind kind);
void unseen_release(struct unseen *unseen);

#endif
