/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the flight recorder's anchor in a dump, and the areas that it lists. */
#ifndef SOURCE_DUMP_ANCHOR_H
#define SOURCE_DUMP_ANCHOR_H

#include "source/dump/memory.h"

/* The result of a search. */
struct dump_anchor {
	struct ktracer_anchor page;
	/* Whether the running kernel vouches for it; if not, it is the newest there is. */
	bool is_confirmed;
};

int dump_anchor_find(struct dump_anchor *anchor, const struct dump_memory *memory, const char *path,
		     struct error *error);
uint64_t *dump_area_list(const struct dump_memory *memory, const struct ktracer_area *area);
char *dump_area_load(const struct dump_memory *memory, const struct ktracer_area *area,
		     bool *is_whole);

#endif
