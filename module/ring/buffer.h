/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_RING_BUFFER_H
#define KTRACER_RING_BUFFER_H

#include <linux/gfp.h>
#include <ktracer/anchor.h>

/* For sizes that a user chose: fail rather than call the OOM killer. */
#define KTRACER_GFP_LARGE (GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/**
 * struct ktracer_buffer - zeroed memory that can be found in a memory dump
 * @data: its mapping in the kernel
 * @pages: its pages
 * @area: its size, and the list of its frames
 */
struct ktracer_buffer {
	void *data;
	struct page **pages;
	struct ktracer_area area;
};

int ktracer_buffer_init(struct ktracer_buffer *buffer, size_t size);
int ktracer_buffer_init_mirrored(struct ktracer_buffer *buffer, size_t size, int node);
void ktracer_buffer_destroy(struct ktracer_buffer *buffer);

#endif
