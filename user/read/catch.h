/* SPDX-License-Identifier: GPL-2.0-only */
/* Saving what a capture keeps in memory, when its trigger fires or SIGUSR1 comes. */
#ifndef READ_CATCH_H
#define READ_CATCH_H

#include "capture/capture.h"
#include "capture/roll_call.h"
#include "read/mode.h"

/**
 * struct catcher - zero at first, but for the first three
 * @capture: the capture
 * @start: the tasks as they were when it began
 * @options: the user's
 * @triggers: how many files the trigger has caused
 * @snapshots: how many SIGUSR1 has
 */
struct catcher {
	struct capture *capture;
	struct roll_call *start;
	const struct options *options;
	uint64_t triggers;
	uint64_t snapshots;
};

void catcher_save_snapshot(struct catcher *catcher);
int catcher_run(struct catcher *catcher, struct error *error);

#endif
