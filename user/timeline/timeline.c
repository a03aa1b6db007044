// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <sys/param.h>

#include "base/number.h"
#include "base/units.h"
#include "source/dat/carried.h"
#include "timeline/checkpoint.h"
#include "timeline/cursor.h"
#include "timeline/timeline.h"
#include "timeline/tracker.h"

/* The most by which a newer calibration of a live source moves the time of a recent event. */
#define RECALIBRATION_NS 2000
/* Tasks that are alive at once. Beyond it, a small file could take all memory. */
#define TASKS_MAX (1 << 20)

struct timeline {
	struct source *source;
	struct type_table types;
	struct clock clock;
	struct tracker tracker;
	struct timeline_totals totals;
	struct cursor *cursors;
	struct cursor **heap; /* those that have not ended, with the earliest head first */
	size_t heap_size;
	bool has_event; /* the top of the heap has been taken, and not yet advanced */
	bool is_waiting; /* a live source has been read up to its horizon */
	bool awaits_checkpoint; /* the source has skipped events, and its checkpoint is to come */
	struct event event;
	char buffer[EVENT_BUFFER_SIZE];
};

static bool is_earlier(const struct cursor *a, const struct cursor *b)
{
	return a->time != b->time ? a->time < b->time : a->stream < b->stream;
}

static void sift_down(struct timeline *timeline, size_t place)
{
	struct cursor **heap = timeline->heap, *moving = heap[place];
	size_t child;

	while ((child = 2 * place + 1) < timeline->heap_size) {
		if (child + 1 < timeline->heap_size && is_earlier(heap[child + 1], heap[child]))
			child++;
		if (!is_earlier(heap[child], moving))
			break;
		heap[place] = heap[child];
		place = child;
	}
	heap[place] = moving;
}

static void order_heap(struct timeline *timeline)
{
	for (size_t i = timeline->heap_size / 2; i-- > 0;)
		sift_down(timeline, i);
}

static void note_gap(struct timeline *timeline, const struct cursor *cursor)
{
	if (cursor_is_in_gap(cursor) && !timeline->tracker.cpus[cursor->stream].is_in_gap)
		tracker_open_gap(&timeline->tracker, cursor->stream);
}

/* A ring that was still dropping events at its end covers nothing after its last. */
static void note_stop(struct timeline *timeline, const struct cursor *cursor)
{
	if (cursor->head == HEAD_PENDING)
		timeline->totals.covered_to = MIN(timeline->totals.covered_to,
						  timeline->event.time);
}

/* Rings that were copied one by one end at different times. An offline CPU misses nothing. */
static uint64_t first_end(const struct source *source)
{
	uint64_t end;

	if (number_parse(status_get(&source->status, CARRIED_END), 10, &end))
		end = UINT64_MAX;
	for (size_t i = 0; !source->is_live && i < source->stream_count; i++) {
		const struct stream *stream = &source->streams[i];

		if (stream->end && stream->end < end &&
		    !status_says_offline(&source->status, stream->cpu))
			end = stream->end;
	}
	return end;
}

/* Beyond the time that all CPUs cover, any task may be running on one whose stream has ended. */
static void note_ends(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->source->stream_count; i++)
		if (timeline->cursors[i].head == HEAD_END && !timeline->tracker.cpus[i].is_in_gap &&
		    timeline->tracker.hotplug.cpus[i].phase != CPU_DOWN)
			tracker_open_gap(&timeline->tracker, i);
}

static int start_streams(struct timeline *timeline, struct source *source, struct error *error)
{
	struct timeline_totals *totals = &timeline->totals;

	timeline->cursors = calloc(source->stream_count + 1, sizeof(struct cursor));
	timeline->heap = calloc(source->stream_count + 1, sizeof(struct cursor *));
	if (!timeline->cursors || !timeline->heap)
		return error_no_memory(error);
	for (size_t i = 0; i < source->stream_count; i++) {
		struct cursor *cursor = &timeline->cursors[i];
		int err;

		cursor->source = source;
		cursor->types = &timeline->types;
		cursor->clock = &timeline->clock;
		cursor->stream = i;
		err = cursor_start(cursor, error);
		if (err)
			return err;
		if (cursor->head == HEAD_END) {
			if (status_says_offline(&source->status, source->streams[i].cpu))
				timeline->tracker.hotplug.cpus[i].phase = CPU_DOWN;
			continue;
		}
		note_gap(timeline, cursor);
		totals->overwritten += source->streams[i].overwritten;
		if (cursor->head == HEAD_OVERWRITTEN && totals->covered_from < cursor->time)
			totals->covered_from = cursor->time;
		if (!timeline->heap_size || cursor->time < totals->first)
			totals->first = cursor->time;
		timeline->heap[timeline->heap_size++] = cursor;
	}
	order_heap(timeline);
	if (!totals->overwritten)
		totals->covered_from = totals->first;
	totals->covered_to = first_end(source);
	return 0;
}

/* The source must not have been read yet, and must outlive the timeline. */
int timeline_open(struct timeline **result, struct source *source, struct error *error)
{
	struct timeline *timeline = calloc(1, sizeof(*timeline));
	int err;

	if (!timeline)
		return error_no_memory(error);
	timeline->source = source;
	timeline->awaits_checkpoint = source->checkpoint.data;
	err = clock_init(&timeline->clock, source->clock_points, source->clock_point_count, error);
	if (!err)
		err = type_table_init(&timeline->types, source->tep, error);
	if (!err)
		err = tracker_init(&timeline->tracker, source, &timeline->clock, error);
	if (!err)
		err = start_streams(timeline, source, error);
	if (err) {
		timeline_close(timeline);
		return err;
	}
	*result = timeline;
	return 0;
}

static int leave_event(struct timeline *timeline, struct error *error)
{
	struct cursor *cursor = timeline->heap[0];
	int err = cursor_advance(cursor, error);

	if (err)
		return err;
	if (cursor->head == HEAD_END)
		timeline->heap[0] = timeline->heap[--timeline->heap_size];
	note_gap(timeline, cursor);
	note_stop(timeline, cursor);
	sift_down(timeline, 0);
	timeline->has_event = false;
	return 0;
}

static int resume_streams(struct timeline *timeline, struct error *error)
{
	const struct source *source = timeline->source;
	int err;

	err = clock_init(&timeline->clock, source->clock_points, source->clock_point_count, error);
	if (err)
		return err;
	timeline->heap_size = 0;
	for (size_t i = 0; i < source->stream_count; i++) {
		struct cursor *cursor = &timeline->cursors[i];

		err = cursor_resume(cursor, error);
		if (err)
			return err;
		note_gap(timeline, cursor);
		if (cursor->head != HEAD_END)
			timeline->heap[timeline->heap_size++] = cursor;
	}
	order_heap(timeline);
	if (!timeline->event.sequence && timeline->heap_size) {
		timeline->totals.first = timeline->heap[0]->time;
		timeline->totals.covered_from = timeline->totals.first;
	}
	timeline->is_waiting = false;
	return 0;
}

static bool is_at_horizon(const struct timeline *timeline)
{
	return !timeline->heap_size || timeline->heap[0]->time >= timeline->source->horizon;
}

static void count_event(struct timeline_totals *totals, const struct event *event)
{
	if (event->type->kind == EVENT_LOST) {
		totals->lost += event->lost.count;
		totals->lost_by_cause[event->lost.cause] += event->lost.count;
		totals->uncounted += event->lost.is_uncounted;
	} else {
		totals->events++;
	}
	if (totals->last < event->time)
		totals->last = event->time;
}

static int move_state(struct timeline *timeline, FILE *out, struct bytes in)
{
	return checkpoint_move(&(struct checkpoint){
		.out = out,
		.in = in,
		.tracker = &timeline->tracker,
		.types = &timeline->types,
		.sequence = &timeline->event.sequence,
		.totals = &timeline->totals,
	});
}

/*
 * Writes a checkpoint, and the @time of the event that it precedes. Returns 1, a negative errno, or
 * 0 if the next event is no later than the current one. That one ceases to be valid.
 */
int timeline_save(struct timeline *timeline, FILE *out, uint64_t *time, struct error *error)
{
	int err = timeline->has_event ? leave_event(timeline, error) : 0;

	if (err || !timeline->heap_size || timeline->heap[0]->time <= timeline->totals.last)
		return err;
	*time = timeline->heap[0]->time;
	return move_state(timeline, out, (struct bytes){}) ? error_no_memory(error) : 1;
}

/* What was made of the few events so far gives way to what all of them would have told. */
static int restore(struct timeline *timeline, struct error *error)
{
	struct source *source = timeline->source;
	int err;

	timeline->awaits_checkpoint = false;
	tracker_release(&timeline->tracker);
	memset(&timeline->tracker, 0, sizeof(timeline->tracker));
	err = tracker_init(&timeline->tracker, source, &timeline->clock, error);
	if (err)
		return err;
	err = move_state(timeline, NULL,
			 (struct bytes){ source->checkpoint.data, source->checkpoint.size });
	if (err == -ENOMEM)
		return error_no_memory(error);
	return err ? error_set(error, err, "%s: a checkpoint is malformed; leave out --time",
			       source->name) :
		     0;
}

/*
 * Returns 1, 0 after the last event, or a negative errno, after which the timeline can only be
 * closed. -EAGAIN is no failure: a live source must grow before the next call, and must not change
 * at any other time.
 */
int timeline_next(struct timeline *timeline, const struct event **result, struct error *error)
{
	struct event *event = &timeline->event;
	int err;

	if (timeline->has_event)
		err = leave_event(timeline, error);
	else
		err = timeline->is_waiting ? resume_streams(timeline, error) : 0;
	if (err)
		return err;
	if (timeline->source->is_live && is_at_horizon(timeline)) {
		timeline->is_waiting = true;
		return -EAGAIN;
	}
	if (!timeline->heap_size)
		return states_finish(&timeline->tracker.states, timeline->totals.last) ?
			       error_no_memory(error) :
			       0;
	if (unlikely(timeline->awaits_checkpoint) &&
	    timeline->heap[0]->time >= timeline->source->checkpoint.time)
		err = restore(timeline, error);
	err = err ?: cursor_take(timeline->heap[0], event, timeline->buffer, error);
	if (err)
		return err;
	timeline->has_event = true;
	if (timeline->source->horizon && timeline->totals.last - event->time < RECALIBRATION_NS)
		event->time = timeline->totals.last;
	event->sequence++;
	if (unlikely(event->time > timeline->totals.covered_to))
		note_ends(timeline);
	if (tracker_apply(&timeline->tracker, event))
		return error_no_memory(error);
	if (unlikely(timeline->tracker.tasks.tasks.count > TASKS_MAX))
		return error_set(error, -EFBIG,
				 "%s: over %d tasks are alive at once, which is too many to follow",
				 timeline->source->name, TASKS_MAX);
	count_event(&timeline->totals, event);
	*result = event;
	return 1;
}

/* The counts go on changing as the timeline is read. */
const struct timeline_totals *timeline_totals(const struct timeline *timeline)
{
	return &timeline->totals;
}

/* Says which time all CPUs cover. Returns 0, and says nothing, if that is the whole recording. */
int timeline_describe_cover(const struct timeline_totals *totals, char text[COVER_TEXT_SIZE])
{
	const size_t size = COVER_TEXT_SIZE;
	const struct units_text from = units_time(totals->covered_from);

	if (totals->covered_to < totals->covered_from)
		return snprintf(text, size, "there is no time in which all CPUs are covered");
	if (totals->covered_to < totals->last)
		return snprintf(text, size, "all CPUs are covered from %s to %s", from.text,
				units_time(totals->covered_to).text);
	return totals->overwritten ?
		       snprintf(text, size, "all CPUs are covered from %s", from.text) :
		       0;
}

/* Returns which CPUs are offline at the current event, and when the machine has slept. */
const struct hotplug *timeline_hotplug(const struct timeline *timeline)
{
	return &timeline->tracker.hotplug;
}

/* For one who has looked ahead: a task with an event before the first switch is then running. */
void timeline_expect_switches(struct timeline *timeline)
{
	timeline->tracker.states.has_switches = true;
}

const struct states *timeline_states(const struct timeline *timeline)
{
	return &timeline->tracker.states;
}

const struct type_table *timeline_types(const struct timeline *timeline)
{
	return &timeline->types;
}

/* Leaves the source open. */
void timeline_close(struct timeline *timeline)
{
	free(timeline->heap);
	free(timeline->cursors);
	tracker_release(&timeline->tracker);
	type_table_release(&timeline->types);
	free(timeline);
}

/* Tells whether a stream's events are known to be missing at the current event. */
bool timeline_is_in_gap(const struct timeline *timeline, size_t stream)
{
	return timeline->tracker.cpus[stream].is_in_gap;
}

/* Tells whether any stream's are. */
bool timeline_has_gap(const struct timeline *timeline)
{
	return timeline->tracker.open_gaps;
}

/* Tells whether no event of the current task can be missing since its event at @start. */
bool timeline_is_unbroken(const struct timeline *timeline, const struct moment *start)
{
	return tracker_is_unbroken(&timeline->tracker, start, &timeline->event);
}

/* Returns each struct task by its tid, as of the current event. */
const struct map *timeline_tasks(const struct timeline *timeline)
{
	return &timeline->tracker.tasks.tasks;
}

/* Returns the task that has @tid at the current event, or NULL if none is known. */
const struct task *timeline_find_task(const struct timeline *timeline, int32_t tid)
{
	return task_table_find(&timeline->tracker.tasks, tid);
}
