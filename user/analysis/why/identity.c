// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "analysis/why/identity.h"
#include "base/array.h"

/* Priority inheritance can change a task's priority at every lock. */
#define PAST_MAX 4096

/* Returns 0 or -ENOMEM. */
int past_add(struct past *past, const struct past_identity *identity)
{
	if (past->count && past->list[past->count - 1].until >= identity->until)
		return 0;
	if (past->count == PAST_MAX) {
		past->count /= 2;
		past->forgotten = past->list[past->count - 1].until;
		memmove(past->list, past->list + past->count, past->count * sizeof(*past->list));
	}
	if (array_reserve(past->list, past->count + 1))
		return -ENOMEM;
	past->list[past->count++] = *identity;
	return 0;
}

/* Returns what held just before @time, which is all zero if forgotten; NULL if that still holds. */
const struct past_identity *past_find(const struct past *past, uint64_t time)
{
	static const struct past_identity unknown;
	const struct past_identity *found = NULL;

	if (past->forgotten && time <= past->forgotten)
		return &unknown;
	for (size_t i = past->count; i-- && past->list[i].until >= time;)
		found = &past->list[i];
	return found;
}
