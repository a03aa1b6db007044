/* SPDX-License-Identifier: GPL-2.0-only */
/* What Perfetto shows of a slice or an instant: its name, and the list beneath it. */
#ifndef EXPORT_PERFETTO_DETAILS_H
#define EXPORT_PERFETTO_DETAILS_H

#include <perfetto.pb-c.h>

#include "timeline/event.h"

/* All zero is an empty list. The items own their strings; their keys must outlive them. */
struct details {
	Perfetto__DebugAnnotation **items;
	size_t count;
	bool out_of_memory;
};

void details_add_unsigned(struct details *details, const char *key, uint64_t value);
void details_add_string(struct details *details, const char *key, const char *string);
void details_add_event(struct details *details, struct source *source, const struct event *event);
void details_release(struct details *details);
char *details_name(struct source *source, const struct event *event);

#endif
