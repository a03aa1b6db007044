// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/open_waits.h"
#include "analysis/tally.h"

/**
 * struct task_sighting - all zero if a task has had no event
 * @time: of its latest
 * @is_blocked: whether that was a switch at which it blocked
 */
struct task_sighting {
	uint64_t time;
	bool is_blocked;
};

/* Returns 0 or -ENOMEM; @open is to be released in either case. */
int open_waits_init(struct open_waits *open, const struct source *source)
{
	*open = (struct open_waits){};
	if (proc_tasks_load(&open->start, source, TASK_LIST_START) ||
	    proc_tasks_load(&open->end, source, TASK_LIST_END))
		return -ENOMEM;
	open->sightings = calloc(open->end.count + 1, sizeof(*open->sightings));
	open->waits = calloc(open->end.count + 1, sizeof(*open->waits));
	return open->sightings && open->waits ? 0 : -ENOMEM;
}

static void sight(struct open_waits *open, const struct task *task, uint64_t time, bool is_blocked)
{
	const struct proc_task *found = task ? proc_tasks_find(&open->end, task->tid) : NULL;

	if (found)
		open->sightings[found - open->end.tasks] = (struct task_sighting){ time,
										   is_blocked };
}

/* To be given every event, whether or not it passes the filters. */
void open_waits_see(struct open_waits *open, const struct pass *pass, const struct event *event)
{
	if (pass->last_gap == event->sequence)
		open->gap_time = event->time;
	if (event->type->kind == EVENT_SWITCH) {
		sight(open, event->prev.task, event->time,
		      proc_task_is_blocked(*event->prev.state));
		sight(open, event->subject, event->time, false);
	} else if (event->type->kind == EVENT_WAKEUP) {
		sight(open, event->subject, event->time, false);
	} else if (event->type->kind != EVENT_LOST) {
		sight(open, event->task, event->time, false);
	}
}

static uint64_t recording_end(const struct open_waits *open, const struct source *source)
{
	uint64_t end = open->end.time;

	for (size_t i = 0; i < source->stream_count; i++)
		if (source->streams[i].end && source->streams[i].end < end)
			end = source->streams[i].end;
	return end;
}

/* Returns from when the switches show that a task was blocked, or UINT64_MAX if they do not. */
static uint64_t blocked_since(const struct open_waits *open, const struct pass *pass,
			      const struct proc_task *task)
{
	const struct task_sighting *sighting = &open->sightings[task - open->end.tasks];
	uint64_t since = sighting->time;

	if (!pass->counts[EVENT_SWITCH] || (since && !sighting->is_blocked))
		return UINT64_MAX;
	/* It has run, though no event says so: it may have done that after the last of them. */
	if (!since && open->start.count)
		return UINT64_MAX;
	since = since ?: pass_totals(pass)->first;
	return since > open->gap_time ? since : open->gap_time;
}

static bool filter_wants_waits(const struct pass *pass)
{
	const struct type_table *types = timeline_types(pass->timeline);

	for (size_t i = 0; i < types->count; i++)
		if (types->types[i].kind == EVENT_OFFCPU && pass->filter.type_passes[i])
			return true;
	return !pass->filter.filter->events.count;
}

/* It is judged as the event would be that it had made by running at @end. */
static bool wait_passes(const struct pass *pass, const struct open_wait *wait, uint64_t end)
{
	const struct filter *filter = pass->filter.filter;
	struct task task = { .tid = wait->task->tid, .pid = wait->task->pid, .is_named = true };

	snprintf(task.comm, sizeof(task.comm), "%s", wait->task->comm);
	return filter_run_has_task(&pass->filter, &task) && !filter->failed &&
	       filter_numbers_pass(&filter->cpus, wait->task->cpu) &&
	       filter_numbers_pass(&filter->times, end) && wait->duration >= filter->min;
}

static int compare_waits(const void *left, const void *right)
{
	const struct open_wait *a = left, *b = right;

	return tally_rising(b->task->state == 'D', a->task->state == 'D') ?:
		       tally_rising(b->duration, a->duration)		  ?:
		       tally_rising(a->task->tid, b->task->tid);
}

/* Fills in the waits, once every event has been seen. */
void open_waits_finish(struct open_waits *open, const struct pass *pass)
{
	const uint64_t end = recording_end(open, pass->source);

	if (!filter_wants_waits(pass))
		return;
	for (size_t i = 0; i < open->end.count; i++) {
		const struct proc_task *task = &open->end.tasks[i];
		struct open_wait wait = { task,
					  .is_whole = proc_task_never_ran(&open->start, task) };
		uint64_t since = wait.is_whole ? open->start.time : blocked_since(open, pass, task);

		wait.duration = since < end ? end - since : 0;
		if (!task->is_target || !proc_task_is_blocked(task->state) ||
		    !wait_passes(pass, &wait, end))
			continue;
		if (task->is_kernel && task->state != 'D')
			open->idle_count++;
		else
			open->waits[open->count++] = wait;
	}
	qsort(open->waits, open->count, sizeof(*open->waits), compare_waits);
}

void open_waits_release(struct open_waits *open)
{
	free(open->waits);
	free(open->sightings);
	proc_tasks_release(&open->end);
	proc_tasks_release(&open->start);
}
