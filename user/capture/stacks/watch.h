/* SPDX-License-Identifier: GPL-2.0-only */
/* Learning of each new mapping, fork and exec, from a dummy perf event on each CPU. */
#ifndef CAPTURE_STACKS_WATCH_H
#define CAPTURE_STACKS_WATCH_H

#include "capture/stacks/mappings.h"

/* All zero is a closed one. */
struct watch {
	struct mappings mappings;
	struct watched_cpu *cpus; /* NULL unless it is watching. */
	size_t cpu_count;
	uint64_t opened; /* When it began to. */
	uint64_t blind_since; /* When a CPU came online unwatched, until the next scan; or 0. */
	int fd; /* Polls as readable once after each piece of news. */
};

int watch_open(struct watch *watch, int32_t only, struct error *error);
void watch_renew(struct watch *watch, size_t cpu, uint64_t since);
void watch_adopt(struct watch *watch);
bool watch_drain(struct watch *watch);
void watch_stop(struct watch *watch);
void watch_close(struct watch *watch);

#endif
