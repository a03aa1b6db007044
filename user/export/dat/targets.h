/* SPDX-License-Identifier: GPL-2.0-only */
/* What each type of a recording's events becomes in a trace.dat, and its format there. */
#ifndef EXPORT_DAT_TARGETS_H
#define EXPORT_DAT_TARGETS_H

#include "export/dat/shapes.h"
#include "source/source.h"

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

#endif
