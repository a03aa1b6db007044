/* SPDX-License-Identifier: GPL-2.0-only */
/* From the event lists that a user types to the one that the module takes. */
#ifndef CAPTURE_EVENTS_LIST_H
#define CAPTURE_EVENTS_LIST_H

#include <ktracer/capture.h>

#include "capture/events/expansion.h"
#include "capture/settings.h"

/**
 * struct event_list - what the module is sent; all zero is an empty one
 * @expansion: its items, with the user's names for them
 * @label: the user's lists, joined
 * @events: the module's list
 * @formats: those that @events need and the module lacks
 * @has_trigger: whether there is a @condition
 * @condition: that of the trigger
 */
struct event_list {
	struct expansion expansion;
	char *label;
	char *events;
	char *formats;
	bool has_trigger;
	struct ktracer_condition condition;
};

int event_list_expand(struct event_list *list, const struct settings *settings,
		      const char *fallback, struct error *error);
void event_list_attach(const struct event_list *list, struct ktracer_start *start);
void event_list_release(struct event_list *list);

#endif
