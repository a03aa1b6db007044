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

/**
 * struct resolver - its user sets the first four
 * @types: the recording's
 * @clock: the recording's
 * @mappings: the tasks'; no other resolver may use them. Without any, each user stack is cut.
 * @frames: receives the functions
 * @joined: the event as it came
 * @resolved: as it leaves
 * @records: the same, in records
 */
struct resolver {
	const struct type_table *types;
	struct clock clock;
	const struct mappings *mappings;
	struct frame_table *frames;
	char joined[RESOLVER_EVENT_SIZE];
	char resolved[RESOLVER_EVENT_SIZE];
	union ktracer_record records[RESOLVER_EVENT_SIZE / KTRACER_EXTENSION_PAYLOAD + 1];
};

int resolver_rewrite(struct resolver *resolver, struct ktr_records *event);

#endif
