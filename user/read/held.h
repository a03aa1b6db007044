/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Syscall entries that wait for their exits. --min and --failed judge a call by its exit, but its
 * arguments are in its entry.
 */
#ifndef READ_HELD_H
#define READ_HELD_H

#include "timeline/event.h"

struct held_call;

/**
 * struct held_calls - all zero is an empty set
 * @calls: by tid, one for each at most
 */
struct held_calls {
	struct held_call *calls;
};

int held_calls_add(struct held_calls *held, const struct event *entry);
const struct event *held_calls_find(struct held_calls *held, const struct event *event);
void held_calls_advance(struct held_calls *held, const struct event *event);
void held_calls_release(struct held_calls *held);

struct held_probe;

/**
 * struct held_probes - all zero is an empty set
 * @events: oldest first
 */
struct held_probes {
	struct held_probe *events;
};

int held_probes_add(struct held_probes *held, const struct event *event);
const struct event *held_probes_find(const struct held_probes *held, const struct event *event,
				     enum event_kind kind);
void held_probes_advance(struct held_probes *held, const struct event *event);
void held_probes_release(struct held_probes *held);

#endif
