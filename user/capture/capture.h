/* SPDX-License-Identifier: GPL-2.0-only */
/* One capture from start to end: its instance, its target, its command, and what ends it. */
#ifndef CAPTURE_CAPTURE_H
#define CAPTURE_CAPTURE_H

#include <ktracer/capture.h>

#include "base/error.h"
#include "capture/command.h"
#include "capture/energy.h"
#include "capture/events/expansion.h"
#include "capture/instance.h"
#include "capture/settings.h"
#include "capture/stacks/watch.h"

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

/**
 * struct capture - a started capture
 * @instance: its instance
 * @target: what it is narrowed to
 * @command: the program that it runs, or none
 * @energy: the counters that it reads while it waits, if its events call for those
 * @watch: the mappings of programs, if it takes their stacks
 * @watch_rests_until: before when no change to those may wake the reader
 * @note: takes what the user should know
 * @signals: from interrupt_open()
 * @output: a descriptor whose hang-up ends it, or -1
 * @duration: the ns that it may last, or 0
 * @deadline: when those are over, in CLOCK_MONOTONIC
 * @is_dismissed: whether the command has been asked to end
 * @is_unheard: whether @output has hung up
 * @has_fired: whether the trigger has, since the owner cleared this
 * @is_over: whether it is time to stop
 */
struct capture {
	struct instance instance;
	struct target target;
	struct command command;
	struct energy energy;
	struct watch watch;
	uint64_t watch_rests_until;
	note_fn *note;
	int signals;
	int output;
	uint64_t duration;
	uint64_t deadline;
	bool is_dismissed;
	bool is_unheard;
	bool has_fired;
	bool is_over;
};

int capture_open(struct capture *capture, const struct settings *settings,
		 const char *default_events, char **command, note_fn *note, struct error *error);
int capture_begin(struct capture *capture, struct error *error);
int capture_wait(struct capture *capture, uint64_t timeout, struct error *error);
void capture_dismiss(struct capture *capture);
int capture_close(struct capture *capture);

#endif
