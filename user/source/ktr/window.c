// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "source/ktr/window.h"

/* Covers the rounding by which cycles_at() differs from the timeline's conversion. */
#define SLACK_NS 1000

static uint64_t cycles_at(const struct source *source, uint64_t ns)
{
	const struct ktracer_clock_point *point = source->clock_points;
	size_t count = source->clock_point_count, low = 0;
	double rate, cycles;

	if (!count)
		return 0;
	for (size_t step = count; step > 1;) {
		step = (step + 1) / 2;
		if (low + step < count && point[low + step].ns <= ns)
			low += step;
	}
	point += low;
	if (ns >= point->ns && low + 1 < count && point[1].ns > point->ns)
		rate = (double)(point[1].cycles - point->cycles) / (point[1].ns - point->ns);
	else
		rate = (double)(1ULL << point->shift % 64) / (point->mult ?: 1);
	cycles = (double)point->cycles + (double)(int64_t)(ns - point->ns) * rate;
	if (cycles < 0)
		return 0;
	return cycles < KTRACER_TIME_NS ? (uint64_t)cycles : KTRACER_TIME_NS;
}

static struct ktr_moment moment_at(const struct source *source, uint64_t ns)
{
	if (!ns || ns >= KTRACER_TIME_NS)
		return (struct ktr_moment){ ns, ns };
	return (struct ktr_moment){ ns, cycles_at(source, ns) };
}

/*
 * A CPU's window runs on for two chunks past the span. Else a loss among its landmarks would seem
 * to follow its last event there, and a stack could be parted from its event.
 */
static struct ktr_moment find_end(const struct source *source, const struct ktr_file *file,
				  uint32_t cpu, uint64_t to)
{
	struct ktr_moment end = moment_at(source, to);
	int beyond = 0;

	for (size_t i = 0; i < file->count; i++) {
		const struct ktr_chunk *chunk = &file->entries[i].chunk;

		if (!ktr_holds_events(chunk) || chunk->cpu != cpu ||
		    ktr_is_before(chunk->last, &end))
			continue;
		if (chunk->last & KTRACER_TIME_NS)
			end.ns = (chunk->last & ~KTRACER_TIME_NS) + 1;
		else
			end.cycles = chunk->last + 1;
		if (++beyond == 2)
			return end;
	}
	return moment_at(source, KTRACER_TIME_NS);
}

/* Chooses what to read in full of one CPU, to have all its events between two times in ns. */
void ktr_window_choose(struct ktr_window *window, const struct source *source,
		       const struct ktr_file *file, uint32_t cpu, uint64_t from, uint64_t to)
{
	window->from = moment_at(source, from > SLACK_NS ? from - SLACK_NS : 0);
	window->to = find_end(source, file, cpu,
			      to < KTRACER_TIME_NS - SLACK_NS ? to + SLACK_NS : KTRACER_TIME_NS);
}
