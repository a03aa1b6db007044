/* SPDX-License-Identifier: GPL-2.0-only */
/* The W3C trace context that a mark may carry, as the word "traceparent=VALUE". */
#ifndef EVENT_TRACEPARENT_H
#define EVENT_TRACEPARENT_H

#include "event/field.h"

/* The span of a distributed trace that something is done for. */
struct traceparent {
	uint64_t trace[2]; /* the trace's id, with its high half first; never all zero */
	uint64_t span; /* the span's id; never 0 */
	uint8_t flags; /* those of the trace's flags that have a meaning */
};

#define TRACEPARENT_SAMPLED 1
#define TRACEPARENT_RANDOM 2

bool traceparent_split(struct bytes *text, struct bytes *value);
bool traceparent_parse(struct bytes value, struct traceparent *parent);

#endif
