/* SPDX-License-Identifier: GPL-2.0-only */
/* The processes or the cgroup to which a capture is narrowed. */
#ifndef CAPTURE_TARGET_H
#define CAPTURE_TARGET_H

#include <ktracer/capture.h>

#include "base/error.h"
#include "capture/settings.h"

/**
 * struct target - what is held open of them
 * @cgroup: the cgroup's folder, or -1
 * @pidfds: the processes that have not been seen to end
 * @count: how many
 */
struct target {
	int cgroup;
	int *pidfds;
	size_t count;
};

int target_open(struct target *target, const struct settings *settings, struct ktracer_start *start,
		struct error *error);
int target_next_process(const struct target *target);
bool target_drop_process(struct target *target);
void target_close(struct target *target);

#endif
