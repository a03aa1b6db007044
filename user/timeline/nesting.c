// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "timeline/nesting.h"
#include "timeline/tracker.h"

void nest_clear(struct nest *nest)
{
	while (nest->count)
		free(nest->frames[--nest->count].name);
	nest->excess = 0;
}

/* Adds a frame to a stack that has fewer than NESTING_MAX. Returns 0 or -ENOMEM. */
int nest_push(struct nest *nest, const struct frame *frame)
{
	if (nest->count == nest->capacity) {
		uint32_t capacity = nest->capacity ? 2 * nest->capacity : 4;
		struct frame *frames = reallocarray(nest->frames, capacity, sizeof(*frames));

		if (!frames)
			return -ENOMEM;
		nest->frames = frames;
		nest->capacity = capacity;
	}
	nest->frames[nest->count++] = *frame;
	return 0;
}

/*
 * Durations need more certainty than depths do. If a gap on any CPU emptied the stacks, every tree
 * in a flight recorder would be flat until its busiest CPU is covered.
 */
static bool is_intact(const struct tracker *tracker, const struct nest *nest,
		      const struct event *event)
{
	if (nest->latest.stream == event->stream)
		return nest->latest.sequence >= tracker->cpus[event->stream].last_gap;
	return tracker_is_unbroken(tracker, &nest->latest, event);
}

/**
 * nesting_use() - get one of the current thread's stacks, emptied if a gap has spoilt it
 * @tracker: the tracker
 * @event: the current event
 * @which: the stack
 *
 * Return: the stack, or NULL for want of memory.
 */
struct nest *nesting_use(const struct tracker *tracker, const struct event *event, size_t which)
{
	struct task *task = event->task;
	struct nest *nest;

	if (!task->nesting)
		task->nesting = calloc(1, sizeof(*task->nesting));
	if (!task->nesting)
		return NULL;
	nest = &task->nesting->nests[which];
	if (!is_intact(tracker, nest, event))
		nest_clear(nest);
	nest->latest = event_moment(event);
	return nest;
}

/* An exec ends a program's calls. Its spans go on, as a script may mark around one. */
void nesting_leave_program(struct nesting *nesting)
{
	if (nesting)
		nest_clear(&nesting->nests[NEST_USER]);
}

void nesting_free(struct nesting *nesting)
{
	if (!nesting)
		return;
	for (size_t i = 0; i < NESTS; i++) {
		nest_clear(&nesting->nests[i]);
		free(nesting->nests[i].frames);
	}
	free(nesting->loose_name);
	free(nesting);
}
