/* SPDX-License-Identifier: GPL-2.0-only */
/* The condition of --trigger, such as "syscall:fsync > 50ms". */
#ifndef CAPTURE_EVENTS_TRIGGER_H
#define CAPTURE_EVENTS_TRIGGER_H

#include <ktracer/trigger.h>

#include "base/error.h"

struct trigger {
	char events[KTRACER_CONDITION_SIZE]; /* A user's item to record and watch, or empty. */
	const char *watches; /* The module's items that only watch, or NULL. */
	struct ktracer_condition condition; /* The type of a function's result is not filled in. */
};

int trigger_parse(struct trigger *trigger, const char *text, struct error *error);

#endif
