// SPDX-License-Identifier: GPL-2.0-only
#define HASH_NONFATAL_OOM 1
#include <errno.h>
#include <stdio.h>
#include <uthash.h>

#include "analysis/latency/latencies.h"
#include "analysis/tally.h"

struct latency_entry {
	struct latency row;
	UT_hash_handle hh;
	char text[];
};

static const char *const prefixes[LATENCY_KINDS] = {
	[LATENCY_SYSCALL] = "syscall:",
	[LATENCY_CALL] = "call:",
	[LATENCY_SPAN] = "span:",
	[LATENCY_RUNQUEUE] = "runqueue",
	[LATENCY_TASK_RUNQUEUE] = "runqueue:",
};

const char *latency_prefix(enum latency_kind kind)
{
	return prefixes[kind];
}

static struct latency *find_row(const struct latencies *latencies, enum latency_kind kind,
				const char *name)
{
	struct latency_entry *entry;

	HASH_FIND_STR(latencies->entries[kind], name, entry);
	return entry ? &entry->row : NULL;
}

static struct latency *make_row(struct latencies *latencies, enum latency_kind kind,
				const char *name)
{
	const size_t prefix = strlen(prefixes[kind]), length = strlen(name);
	struct latency_entry *entry;

	if (latencies->count == latencies->capacity) {
		size_t capacity = 2 * latencies->capacity + 16;
		void *rows = reallocarray(latencies->rows, capacity, sizeof(struct latency *));

		if (!rows)
			return NULL;
		latencies->rows = rows;
		latencies->capacity = capacity;
	}
	entry = calloc(1, sizeof(*entry) + prefix + length + 1);
	if (!entry)
		return NULL;
	snprintf(entry->text, prefix + length + 1, "%s%s", prefixes[kind], name);
	entry->row.kind = kind;
	entry->row.full_name = entry->text;
	entry->row.name = entry->text + prefix;
	HASH_ADD_KEYPTR(hh, latencies->entries[kind], entry->row.name, length, entry);
	if (!entry->hh.tbl) {
		free(entry);
		return NULL;
	}
	latencies->rows[latencies->count++] = &entry->row;
	return &entry->row;
}

/* Returns 0 or -ENOMEM. */
int latencies_add(struct latencies *latencies, enum latency_kind kind, const char *name,
		  const struct sample *sample)
{
	struct latency *row = find_row(latencies, kind, name);

	if (!row && HASH_COUNT(latencies->entries[kind]) >= LATENCY_NAMES_MAX) {
		name = LATENCY_OTHERS;
		row = find_row(latencies, kind, name);
	}
	if (!row)
		row = make_row(latencies, kind, name);
	if (!row || histogram_add(&row->histogram, sample))
		return -ENOMEM;
	return latencies->watch ? latencies->watch(latencies->watch_context, row, sample) : 0;
}

/* @name is without its prefix. Returns NULL if there is no such row. */
const struct latency *latencies_find(const struct latencies *latencies, enum latency_kind kind,
				     const char *name)
{
	return find_row(latencies, kind, name);
}

static int compare_rows(const void *left, const void *right)
{
	const struct latency *a = *(struct latency *const *)left;
	const struct latency *b = *(struct latency *const *)right;

	return tally_rising(b->histogram.total, a->histogram.total) ?:
		       strcmp(a->full_name, b->full_name);
}

/* By falling total. */
void latencies_sort(struct latencies *latencies)
{
	if (latencies->count)
		qsort(latencies->rows, latencies->count, sizeof(struct latency *), compare_rows);
}

void latencies_release(struct latencies *latencies)
{
	for (size_t kind = 0; kind < LATENCY_KINDS; kind++)
		HASH_CLEAR(hh, latencies->entries[kind]);
	for (size_t i = 0; i < latencies->count; i++) {
		histogram_release(&latencies->rows[i]->histogram);
		free(latencies->rows[i]);
	}
	free(latencies->rows);
	*latencies = (struct latencies){};
}
