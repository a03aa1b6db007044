/* SPDX-License-Identifier: GPL-2.0-only */
/* What else --min and --failed keep until a return: a call's entry, and the stack of any entry. */
#ifndef READ_HELD_PROBES_H
#define READ_HELD_PROBES_H

#include "timeline/event.h"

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
