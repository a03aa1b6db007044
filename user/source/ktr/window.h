/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of an indexed file that is read in full, when only a span of time is wanted. */
#ifndef SOURCE_KTR_WINDOW_H
#define SOURCE_KTR_WINDOW_H

#include "source/ktr/file.h"
#include "source/source.h"

/* One moment on both of the clocks that raw times can be in. */
struct ktr_moment {
	uint64_t ns;
	uint64_t cycles;
};

struct ktr_window {
	struct ktr_moment from;
	struct ktr_moment to;
};

void ktr_window_choose(struct ktr_window *window, const struct source *source,
		       const struct ktr_file *file, uint32_t cpu, uint64_t from, uint64_t to);

static inline bool ktr_is_before(uint64_t raw, const struct ktr_moment *moment)
{
	return raw & KTRACER_TIME_NS ? (raw & ~KTRACER_TIME_NS) < moment->ns : raw < moment->cycles;
}

#endif
