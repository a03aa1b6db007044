/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The way from a ring into a file. User stacks are unwound on it, and names are written before the
 * events that use them. So a file never holds stack memory, and has its names wherever it ends.
 */
#ifndef CAPTURE_SYMBOLIZER_H
#define CAPTURE_SYMBOLIZER_H

#include "capture/stacks/resolver.h"
#include "source/ktr/writer.h"

struct symbolizer {
	struct ktr_writer *writer;
	struct type_table types;
	struct frame_table frames;
	struct resolver resolver; /* The owner sets its mappings and its clock, if there are any. */
	struct ktr_buffer rewritten;
	bool has_addresses[UINT16_MAX + 1]; /* By type, whether an event may need a name. */
};

int symbolizer_create(struct symbolizer **result, struct ktr_writer *writer, struct tep_handle *tep,
		      struct error *error);
int symbolizer_write(struct symbolizer *symbolizer, uint32_t cpu, const struct iovec *records,
		     struct error *error);
void symbolizer_free(struct symbolizer *symbolizer);

#endif
