/* SPDX-License-Identifier: GPL-2.0-only */
/* Replacing the user's registers and memory in an event by the frames that they lead to. */
#ifndef CAPTURE_STACKS_RESOLVER_H
#define CAPTURE_STACKS_RESOLVER_H

#include "capture/stacks/mappings.h"
#include "event/type.h"
#include "source/frame_table.h"
#include "source/ktr/records.h"
#include "timeline/clock.h"

#define RESOLVER_DEPTH_MAX 512
#define RESOLVER_EVENT_SIZE (KTRACER_EVENT_MAX + KTRACER_RECORD_SIZE)

struct resolver {
	const struct type_table *types;
	struct clock clock;
	const struct mappings *mappings; /* NULL cuts each user stack. */
	struct frame_table *frames; /* Receives the functions. */
	uint32_t serial; /* Tells the numbers that it has given to sites from those of others. */
	/* Reading a file takes long. If @can_yield, that is done at this nice value. */
	int yielding_nice;
	bool can_yield;
	char joined[RESOLVER_EVENT_SIZE]; /* The event as it came. */
	char resolved[RESOLVER_EVENT_SIZE]; /* The event as it leaves. */
	union ktracer_record records[RESOLVER_EVENT_SIZE / KTRACER_EXTENSION_PAYLOAD + 1];
};

void resolver_init(struct resolver *resolver, const struct type_table *types,
		   struct frame_table *frames);
int resolver_rewrite(struct resolver *resolver, struct ktr_records *event);

#endif
