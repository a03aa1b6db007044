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

/* Counts the events in the chunks that lie wholly between two times. */
static uint64_t count_between(const struct source *source, const struct ktr_file *file,
			      uint64_t from, uint64_t to)
{
	struct ktr_window window = { moment_at(source, from), moment_at(source, to) };
	uint64_t events = 0;

	for (size_t i = 0; i < file->count; i++) {
		const struct ktr_chunk *chunk = &file->entries[i].chunk;

		/* A lost event may stand for millions. */
		if (ktr_holds_events(chunk) && !ktr_is_before(chunk->first, &window.from) &&
		    ktr_is_before(chunk->last, &window.to))
			events += chunk->events < KTR_CHUNK_RECORDS ? chunk->events :
								      KTR_CHUNK_RECORDS;
	}
	return events;
}

/* Moves an edge as far towards @limit as takes in no more than the margin. */
static uint64_t widen(const struct source *source, const struct ktr_file *file, uint64_t edge,
		      uint64_t limit)
{
	uint64_t reached = edge;

	for (uint64_t step = KTRACER_TIME_NS; step; step /= 2) {
		uint64_t events, next = limit < edge ? reached - step : reached + step;

		if (step > (limit < edge ? reached - limit : limit - reached))
			continue;
		events = limit < edge ? count_between(source, file, next, edge) :
					count_between(source, file, edge, next);
		if (events <= KTR_WINDOW_MARGIN)
			reached = next;
	}
	return reached;
}

/**
 * ktr_window_choose() - choose what to read in full
 * @window: receives the span with its margins
 * @source: the recording, for its clock
 * @file: its chunks
 * @from: the start of the span, in ns
 * @to: its end
 */
void ktr_window_choose(struct ktr_window *window, const struct source *source,
		       const struct ktr_file *file, uint64_t from, uint64_t to)
{
	from = from > SLACK_NS ? from - SLACK_NS : 0;
	to = to < KTRACER_TIME_NS - SLACK_NS ? to + SLACK_NS : KTRACER_TIME_NS;
	window->from = moment_at(source, widen(source, file, from, 0));
	window->to = moment_at(source, widen(source, file, to, KTRACER_TIME_NS));
}
