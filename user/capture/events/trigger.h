/* SPDX-License-Identifier: GPL-2.0-only */
/* The condition of --trigger, such as "syscall:fsync > 50ms". */
#ifndef CAPTURE_EVENTS_TRIGGER_H
#define CAPTURE_EVENTS_TRIGGER_H

#include <ktracer/trigger.h>

#include "base/error.h"

/**
 * struct trigger - what to watch, and when it counts
 * @events: an item of a user's event list, which is recorded and watched; or empty
 * @watches: the module's items that only watch, or NULL
 * @condition: for the module; the type of a function's result is not known yet
 */
struct trigger {
	char events[KTRACER_CONDITION_SIZE];
	const char *watches;
	struct ktracer_condition condition;
};

int trigger_parse(struct trigger *trigger, const char *text, struct error *error);

#endif
