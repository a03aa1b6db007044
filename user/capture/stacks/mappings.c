// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "capture/stacks/mappings.h"

/* About 200 MiB of them. */
#define CHANGES_MAX (4U << 20)
#define GENERATION (CHANGES_MAX / 8)
#define ANCESTORS_MAX 1024

/* The changes of all the tasks that have had one tid, by rising time. */
struct history {
	int32_t tid;
	struct change *changes;
	size_t count;
	UT_hash_handle hh;
};

struct gap {
	uint64_t from;
	uint64_t to;
};

static void go_blind(struct mappings *mappings, uint64_t time)
{
	if (!mappings->blind_from || time < mappings->blind_from)
		mappings->blind_from = time ?: 1;
}

static struct history *find_history(const struct mappings *mappings, int32_t tid)
{
	struct history *history;

	HASH_FIND(hh, mappings->histories, &tid, sizeof(tid), history);
	return history;
}

static struct history *history_with_room(struct mappings *mappings, int32_t tid)
{
	struct history *history = find_history(mappings, tid);
	struct change *changes;

	if (!history) {
		history = calloc(1, sizeof(*history));
		if (!history)
			return NULL;
		history->tid = tid;
		HASH_ADD(hh, mappings->histories, tid, sizeof(tid), history);
		if (!history->hh.tbl) {
			free(history);
			return NULL;
		}
	}
	if (history->count & (history->count - 1))
		return history;
	changes = reallocarray(history->changes, 2 * history->count ?: 1, sizeof(*changes));
	if (!changes)
		return NULL;
	history->changes = changes;
	return history;
}

/* A change that cannot be kept costs the stacks that follow it, but not the recording. */
void mappings_add(struct mappings *mappings, int32_t tid, const struct change *change)
{
	struct history *history = NULL;
	size_t at;

	if (mappings->change_count < CHANGES_MAX)
		history = history_with_room(mappings, tid);
	if (!history) {
		go_blind(mappings, change->time);
		return;
	}
	for (at = history->count; at && history->changes[at - 1].time > change->time; at--)
		history->changes[at] = history->changes[at - 1];
	history->changes[at] = *change;
	history->count++;
	mappings->change_count++;
}

/* Opens the region's file, and notes that it is mapped from @time on. */
void mappings_add_region(struct mappings *mappings, const struct region *region, uint64_t time)
{
	const struct change change = {
		.time = time,
		.kind = CHANGE_MAP,
		.start = region->start,
		.end = region->end,
		.offset = region->offset,
		.image = images_get(&mappings->images, region),
	};

	if (change.image)
		mappings_add(mappings, region->pid, &change);
	else
		go_blind(mappings, time);
}

/* Notes that changes were missed. From @from on, nothing is trusted that is older than @to. */
void mappings_add_gap(struct mappings *mappings, uint64_t from, uint64_t to)
{
	struct gap *gaps = reallocarray(mappings->gaps, mappings->gap_count + 1, sizeof(*gaps));

	if (!gaps) {
		go_blind(mappings, from);
		return;
	}
	gaps[mappings->gap_count++] = (struct gap){ from, to };
	mappings->gaps = gaps;
}

static void forget_before(struct mappings *mappings, uint64_t time)
{
	struct history *history, *next;

	HASH_ITER(hh, mappings->histories, history, next) {
		size_t old = 0;

		while (old < history->count && history->changes[old].time < time)
			old++;
		history->count -= old;
		mappings->change_count -= old;
		memmove(history->changes, history->changes + old,
			history->count * sizeof(*history->changes));
		if (history->count)
			continue;
		HASH_DEL(mappings->histories, history); /* NOLINT(clang-analyzer-unix.Malloc) */
		free(history->changes);
		free(history);
	}
}

/**
 * mappings_age() - bound the memory of a capture that keeps only its newest events
 * @mappings: the mappings
 * @now: the time
 *
 * Now and then, this lists every process anew and forgets what came before the last such list.
 */
void mappings_age(struct mappings *mappings, uint64_t now)
{
	if (mappings->change_count - mappings->aged_count < GENERATION)
		return;
	forget_before(mappings, mappings->aged);
	mappings_scan_all(mappings, now);
	mappings->aged = now;
	mappings->aged_count = mappings->change_count;
}

static uint64_t trusted_since(const struct mappings *mappings, uint64_t time)
{
	uint64_t since = 0;

	if (mappings->blind_from && mappings->blind_from <= time)
		return UINT64_MAX;
	for (size_t i = 0; i < mappings->gap_count; i++)
		if (mappings->gaps[i].from <= time && since < mappings->gaps[i].to)
			since = mappings->gaps[i].to;
	return since;
}

/* Finds the latest change up to @time that bears on @address. */
static const struct change *find_change(const struct history *history, uint64_t time,
					uint64_t address)
{
	size_t low = 0, high = history ? history->count : 0;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (history->changes[middle].time <= time)
			low = middle + 1;
		else
			high = middle;
	}
	while (low--) {
		const struct change *change = &history->changes[low];

		if (change->kind != CHANGE_MAP ||
		    (change->start <= address && address < change->end))
			return change;
	}
	return NULL;
}

/* Goes back through a task and its ancestors, as far as @since. */
static const struct change *find_map(const struct mappings *mappings, int32_t tid, uint64_t time,
				     uint64_t address, uint64_t since)
{
	for (size_t i = 0; i < ANCESTORS_MAX; i++) {
		const struct change *change = find_change(find_history(mappings, tid), time,
							  address);

		if (!change || change->time < since || change->kind == CHANGE_RESET)
			break;
		if (change->kind == CHANGE_MAP)
			return change;
		if (change->kind == CHANGE_FORK)
			time = change->time;
		tid = change->other;
	}
	return NULL;
}

/**
 * mappings_find() - find the code that a task had at an address
 * @mappings: all the changes up to @time
 * @tid: the task
 * @time: when
 * @address: the address
 *
 * The kernel reports no unmapping. None is needed: code that runs there later was mapped later.
 *
 * Return: a CHANGE_MAP, valid until another is added; NULL if none is known for certain.
 */
const struct change *mappings_find(const struct mappings *mappings, int32_t tid, uint64_t time,
				   uint64_t address)
{
	const uint64_t since = trusted_since(mappings, time);
	const struct change *before, *after;

	if (since <= time)
		return find_map(mappings, tid, time, address, since);
	/* Within a gap, a mapping holds if the list that ended the gap has it too. */
	before = find_map(mappings, tid, time, address, 0);
	after = find_map(mappings, tid, since, address, since);
	if (!before || !after || before->image != after->image)
		return NULL;
	return before->start - before->offset == after->start - after->offset ? after : NULL;
}

void mappings_release(struct mappings *mappings)
{
	struct history *history = mappings->histories, *next;

	HASH_CLEAR(hh, mappings->histories);
	for (; history; history = next) {
		next = history->hh.next;
		free(history->changes);
		free(history);
	}
	free(mappings->gaps);
	images_release(&mappings->images);
	*mappings = (struct mappings){};
}
