/* SPDX-License-Identifier: GPL-2.0-only */
/* What a probe's events hold. Documentation/expanded-lists.md has their layouts. */
#ifndef TIMELINE_PROBE_H
#define TIMELINE_PROBE_H

#include "timeline/event.h"

/**
 * struct argument - one value that a probe fetched, or that a function returned
 * @field: its name and type
 * @spelling: how to show it
 * @is_missing: whether it could not be read
 * @is_cut: whether it is the start of a longer string
 * @number: its value, if it is no string
 * @text: its untrusted bytes, if it is
 */
struct argument {
	const struct field *field;
	const struct spelling *spelling;
	bool is_missing;
	bool is_cut;
	int64_t number;
	struct bytes text;
};

bool probe_next_argument(const struct event *event, size_t *position, struct argument *argument);
bool probe_result(const struct event *event, struct argument *result);
const char *probe_name(struct source *source, const struct event *event);
bool probe_knows_caller(struct source *source, const struct event *event);

static inline bool probe_is_user(uint64_t address)
{
	return (int64_t)address >= 0;
}

#endif
