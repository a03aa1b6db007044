/* SPDX-License-Identifier: GPL-2.0-only */
/* The types of a trace.dat being written, and its events. */
#ifndef EXPORT_DAT_ENTRY_H
#define EXPORT_DAT_ENTRY_H

#include "export/dat/pages.h"
#include "export/dat/shapes.h"
#include "source/source.h"
#include "timeline/event.h"

/* One type in the file. */
struct dat_target {
	uint16_t id; /* its ID there */
	const char *system; /* its system there; untrusted bytes */
	char *format; /* its format text; NULL if it shares that of another type */
	/* What its events are turned into; NULL if they keep their bytes. */
	const struct dat_shape *shape;
	/* For each field of @shape, the event's field that fills it, or NULL. */
	const struct field *origins[DAT_FIELDS_MAX];
	uint16_t offsets[DAT_FIELDS_MAX]; /* for each, where it lies */
	uint8_t sizes[DAT_FIELDS_MAX]; /* and its bytes, as the format has them */
	size_t size; /* the bytes up to the end of the last */
};

/* The types that the file has beyond the recording's. */
enum dat_extra {
	DAT_EXTRA_USER_STACK,
	DAT_EXTRA_GAP,
	DAT_EXTRAS
};

/* All zero is none. */
struct dat_targets {
	/* By the index of the recording's type, and then by enum dat_extra. */
	struct dat_target *types;
	size_t count; /* how many in all */
};

int dat_targets_init(struct dat_targets *types, const struct source *source,
		     const struct type_table *table, size_t long_size, struct error *error);
void dat_targets_release(struct dat_targets *types);

static inline const struct dat_target *dat_targets_extra(const struct dat_targets *types,
							 enum dat_extra extra)
{
	return &types->types[types->count - DAT_EXTRAS + extra];
}

/* Where events are put together, one at a time. */
struct dat_entry {
	const struct dat_machine *machine; /* whose numbers they have */
	struct source *source; /* their recording */
	size_t size; /* the bytes of the latest; 0 if not even its fixed fields fit in a page */
	bool is_cut; /* whether it lacks anything for want of room */
	char data[DAT_EVENT_MAX];
};

void dat_entry_make(struct dat_entry *entry, const struct dat_target *type,
		    const struct event *event);

#endif
