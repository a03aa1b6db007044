/* SPDX-License-Identifier: GPL-2.0-only */
/* What a task waits for, as far as its syscalls tell, and so whether the wait holds it up. */
#ifndef ANALYSIS_WHY_PURPOSE_H
#define ANALYSIS_WHY_PURPOSE_H

#include "timeline/event.h"

#define PURPOSE_CHANNELS 8

enum purpose {
	PURPOSE_OTHER, /* nothing tells */
	PURPOSE_LOCK, /* a mutex or a file lock */
	PURPOSE_KERNEL, /* anything that cannot be interrupted, such as a disk */
	PURPOSE_KERNEL_LOCK, /* of those, a lock; only its stack tells */
	PURPOSE_SEND, /* room in a pipe or socket */
	PURPOSE_REPLY, /* the answer to what the task has sent */
	PURPOSE_CPU,
	PURPOSE_CALL, /* no wait, but a whole call that the user has pointed at */
	PURPOSE_TRIGGER, /* likewise, the call or the wait that fired a trigger */
	PURPOSE_WORK, /* something to do; this and those after it are idleness */
	PURPOSE_REST, /* its own timer, a child or a signal */
	PURPOSES
};

/* How one task talks to others; all zero at first. */
struct habits {
	bool has_asked; /* it has sent something since it last received */
	bool has_spans; /* it marks its requests */
	uint32_t spans; /* how many of them it is in */
	/* The latest descriptors and futexes that it has received on, in a circle. */
	uint32_t channel_count;
	struct {
		uint64_t id;
		bool is_for_replies; /* it had asked before it first received there */
	} channels[PURPOSE_CHANNELS];
	enum purpose now; /* of a sleep in its present call */
	uint64_t object; /* the descriptor or futex of that call */
	bool has_fd;
};

void habits_see(struct habits *habits, const struct event *event);
enum purpose habits_purpose(const struct habits *habits, const char *state);

static inline bool purpose_is_idle(enum purpose purpose)
{
	return purpose >= PURPOSE_WORK;
}

#endif
