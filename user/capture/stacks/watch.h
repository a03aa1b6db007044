/* SPDX-License-Identifier: GPL-2.0-only */
/* Learning of each new mapping, fork and exec, from a dummy perf event on each CPU. */
#ifndef CAPTURE_STACKS_WATCH_H
#define CAPTURE_STACKS_WATCH_H

#include "capture/stacks/mappings.h"

/**
 * struct watch - all zero is one that is closed
 * @mappings: what it has learnt
 * @cpus: by CPU; NULL if it is not watching
 * @cpu_count: how many
 * @opened: when it began to watch
 * @blind_since: when a CPU that it has had to renew came online, until it has caught up; or 0
 * @fd: while it is watching, polls as readable once after news has come
 */
struct watch {
	struct mappings mappings;
	struct watched_cpu *cpus;
	size_t cpu_count;
	uint64_t opened;
	uint64_t blind_since;
	int fd;
};

int watch_open(struct watch *watch, int32_t only, struct error *error);
void watch_renew(struct watch *watch, size_t cpu, uint64_t since);
void watch_adopt(struct watch *watch);
bool watch_drain(struct watch *watch);
void watch_stop(struct watch *watch);
void watch_close(struct watch *watch);

#endif
