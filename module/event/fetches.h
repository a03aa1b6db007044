/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_EVENT_FETCHES_H
#define KTRACER_EVENT_FETCHES_H

#include "event/program.h"

/**
 * struct ktracer_fetches - the values in a probe's event
 * @program: the one that gives them; or NULL, and each is a word of the hit's record
 * @count: of @offsets
 * @offsets: where those words are
 */
struct ktracer_fetches {
	const struct ktracer_program *program;
	unsigned int count;
	u16 offsets[KTRACER_VALUES_MAX];
};

#endif
