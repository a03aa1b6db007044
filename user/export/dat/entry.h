/* SPDX-License-Identifier: GPL-2.0-only */
/* The types of a trace.dat being written, and its events. */
#ifndef EXPORT_DAT_ENTRY_H
#define EXPORT_DAT_ENTRY_H

#include "export/dat/pages.h"
#include "export/dat/shapes.h"
#include "source/source.h"
#include "timeline/event.h"

/**
 * struct dat_target - one type in the file
 * @id: its ID there
 * @system: its system there; untrusted bytes
 * @format: its format text; NULL if it shares that of another type
 * @shape: what its events are turned into; NULL if they keep their bytes
 * @origins: for each field of @shape, the event's field that fills it, or NULL
 * @offsets: for each, where it lies
 * @sizes: and its bytes, as the format has them
 * @size: the bytes up to the end of the last
 */
struct dat_target {
	uint16_t id;
	const char *system;
	char *format;
	const struct dat_shape *shape;
	const struct field *origins[DAT_FIELDS_MAX];
	uint16_t offsets[DAT_FIELDS_MAX];
	uint8_t sizes[DAT_FIELDS_MAX];
	size_t size;
};

/* The types that the file has beyond the recording's. */
enum dat_extra {
	DAT_EXTRA_USER_STACK,
	DAT_EXTRA_GAP,
	DAT_EXTRAS
};

/**
 * struct dat_targets - all zero is none
 * @types: by the index of the recording's type, and then by enum dat_extra
 * @count: how many in all
 */
struct dat_targets {
	struct dat_target *types;
	size_t count;
};

int dat_targets_init(struct dat_targets *types, const struct source *source,
		     const struct type_table *table, size_t long_size, struct error *error);
void dat_targets_release(struct dat_targets *types);

static inline const struct dat_target *dat_targets_extra(const struct dat_targets *types,
							 enum dat_extra extra)
{
	return &types->types[types->count - DAT_EXTRAS + extra];
}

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
