/* SPDX-License-Identifier: GPL-2.0-only */
/* All that a .ktr file holds besides events, with the chunks of each kind merged. */
#ifndef SOURCE_KTR_METADATA_H
#define SOURCE_KTR_METADATA_H

#include "source/ktr/file.h"

/* All zero is none. */
struct ktr_metadata {
	/*
	 * By enum ktr_kind, each like the payload of one chunk; the streams are by rising CPU, and
	 * include every CPU that has events.
	 */
	struct ktr_buffer parts[KTR_NOTES + 1];
	size_t sorted_tasks; /* the size of that part when it was last sorted */
	size_t sorted_points; /* likewise for the clock */
	size_t frame_count;
};

int ktr_metadata_load(struct ktr_metadata *metadata, struct ktr_file *file, struct error *error);
void ktr_metadata_release(struct ktr_metadata *metadata);

#endif
