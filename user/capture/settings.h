/* SPDX-License-Identifier: GPL-2.0-only */
/* What a user asks to have recorded. */
#ifndef CAPTURE_SETTINGS_H
#define CAPTURE_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "capture/events/trigger.h"

/**
 * struct settings - all zero asks for the defaults
 * @lists: the event lists, as they were typed
 * @list_count: how many
 * @buffer_kb: KiB of ring per CPU, or 0
 * @all: whether to trace every task, even if there is a command
 * @pids: the processes to trace
 * @pid_count: how many
 * @cgroup: the cgroup to trace, or NULL
 * @duration: the ns after which to stop, or 0
 * @overwrite: whether to keep only the newest events
 * @trigger: what to save them for, or NULL
 * @count: how often, or 0 for once
 * @verbose: whether to name everything that is skipped
 */
struct settings {
	const char **lists;
	size_t list_count;
	uint64_t buffer_kb;
	bool all;
	int32_t *pids;
	size_t pid_count;
	const char *cgroup;
	uint64_t duration;
	bool overwrite;
	struct trigger *trigger;
	uint64_t count;
	bool verbose;
};

#endif
