/* SPDX-License-Identifier: GPL-2.0-only */
/* Which function a probe's event is about. Documentation/expanded-lists.md has their layouts. */
#ifndef TIMELINE_PROBE_H
#define TIMELINE_PROBE_H

#include "timeline/event.h"

const char *probe_name(struct source *source, const struct event *event);
bool probe_knows_caller(struct source *source, const struct event *event);

static inline bool probe_is_user(uint64_t address)
{
	return (int64_t)address >= 0;
}

#endif
