/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Renewing a watch when a CPU comes back. The kernel turns a CPU's perf events off for good when it
 * goes offline, as all but one do for a suspend, and opens none on it until it is online again.
 */
#ifndef CAPTURE_REWATCH_H
#define CAPTURE_REWATCH_H

#include "capture/watch.h"

/**
 * struct rewatch - the ways to hear of that; a descriptor is -1 if it could not be had
 * @uevents: polls as readable when a device goes offline or comes online
 * @resumes: does so when the wall clock jumps, as it does after a suspend
 * @quiet_at: the last time at which neither had news
 * @has_dead: whether a CPU has gone offline since the watch was last opened
 */
struct rewatch {
	int uevents;
	int resumes;
	uint64_t quiet_at;
	bool has_dead;
};

void rewatch_open(struct rewatch *rewatch);
void rewatch_update(struct rewatch *rewatch, struct watch *watch, bool has_news);
void rewatch_close(struct rewatch *rewatch);

#endif
