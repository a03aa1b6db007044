/* SPDX-License-Identifier: GPL-2.0-only */
/* One event as a trace.dat holds it. */
#ifndef EXPORT_DAT_ENTRY_H
#define EXPORT_DAT_ENTRY_H

#include "export/dat/pages.h"
#include "export/dat/targets.h"
#include "timeline/event.h"

/**
 * struct dat_entry - where events are put together, one at a time
 * @machine: whose numbers they have
 * @source: their recording
 * @size: the bytes of the latest; 0 if not even its fixed fields fit in a page
 * @is_cut: whether it lacks anything for want of room
 * @data: its bytes
 */
struct dat_entry {
	const struct dat_machine *machine;
	struct source *source;
	size_t size;
	bool is_cut;
	char data[DAT_EVENT_MAX];
};

void dat_entry_make(struct dat_entry *entry, const struct dat_target *type,
		    const struct event *event);

#endif
