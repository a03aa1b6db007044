// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "base/array.h"
#include "timeline/hotplug.h"

/* Returns 0 or -ENOMEM. */
int hotplug_init(struct hotplug *hotplug, const struct source *source)
{
	hotplug->source = source;
	hotplug->cpus = calloc(source->stream_count + 1, sizeof(*hotplug->cpus));
	for (size_t i = 0; hotplug->cpus && i < source->stream_count; i++)
		hotplug->cpus[i].stream = i;
	return hotplug->cpus ? 0 : -ENOMEM;
}

static void go_down(struct cpu_life *cpu, uint64_t time)
{
	cpu->phase = CPU_DOWN;
	cpu->down_since = time;
}

static void change_phase(struct hotplug *hotplug, struct event *event)
{
	const struct source *source = hotplug->source;
	struct cpu_life *cpu = NULL;

	for (size_t i = 0; i < source->stream_count; i++)
		if (source->streams[i].cpu == event_number(event, ROLE_CPU))
			cpu = &hotplug->cpus[i];
	event->hotplug = cpu;
	if (!cpu)
		return;
	if (event->type->kind == EVENT_CPU_STOPPING) {
		cpu->phase = CPU_STOPPING;
		cpu->runner = field_number(&event->type->tid, event->data);
	} else if (event->type->kind == EVENT_CPU_OFFLINE) {
		go_down(cpu, event->time);
	} else if (event->type->kind == EVENT_CPU_STARTING) {
		event->has_duration = cpu->phase == CPU_DOWN && cpu->down_since &&
				      cpu->down_since <= event->time;
		event->duration = event->has_duration ? event->time - cpu->down_since : 0;
		/* One that has had no event, not even that of its stop, was offline all along. */
		if (cpu->phase != CPU_DOWN)
			cpu->down_since = cpu->seen ? event->time : 0;
		cpu->phase = CPU_STARTING;
	} else {
		cpu->phase = CPU_UP;
	}
}

static int begin_suspend(struct hotplug *hotplug, uint64_t time)
{
	const size_t count = hotplug->suspend_count;
	struct suspend *next = array_append(hotplug->suspends, hotplug->suspend_count);

	if (!next)
		return -ENOMEM;
	*next = (struct suspend){ time, UINT64_MAX, 0 };
	if (count) {
		next->from = MAX(time, next[-1].to);
		next->earlier = next[-1].earlier + next[-1].to - next[-1].from;
	}
	hotplug->is_suspended = true;
	return 0;
}

/* Returns the ns that it took on the timeline. */
static uint64_t end_suspend(struct hotplug *hotplug, uint64_t time)
{
	struct suspend *last = &hotplug->suspends[hotplug->suspend_count - 1];

	last->to = MAX(time, last->from);
	hotplug->is_suspended = false;
	hotplug->slept += last->to - last->from;
	return last->to - last->from;
}

static void see_resume(struct hotplug *hotplug, struct event *event)
{
	const uint64_t stood = event_number(event, ROLE_COUNT);

	event->has_duration = hotplug->is_suspended;
	if (!event->has_duration)
		return;
	event->duration = end_suspend(hotplug, event->time) + stood;
	hotplug->slept += stood;
}

/* What a gap has swallowed must not leave a CPU stopping or starting for ever. */
static void see_gap(struct hotplug *hotplug, const struct event *event)
{
	hotplug->cpus[event->stream].phase = CPU_UP;
	for (size_t i = 0; i < hotplug->source->stream_count; i++)
		if (hotplug->cpus[i].phase == CPU_STOPPING)
			go_down(&hotplug->cpus[i], event->time);
}

int hotplug_apply_slowly(struct hotplug *hotplug, struct event *event)
{
	struct cpu_life *cpu = &hotplug->cpus[event->stream];
	const enum event_kind kind = event->type->kind;

	if (unlikely(cpu->phase != CPU_UP) && kind == EVENT_SWITCH) {
		cpu->runner = cpu->phase == CPU_STOPPING ? event->subject->tid : cpu->runner;
		cpu->seen = event->time;
		/* Its start was lost. */
		if (cpu->phase == CPU_DOWN)
			cpu->phase = CPU_STARTING;
	} else if (cpu->phase != CPU_STOPPING || (event->task && event->task->tid == cpu->runner)) {
		cpu->seen = event->time;
	}
	/* The resume may be lost or filtered out. No program runs before it. */
	if (unlikely(hotplug->is_suspended) &&
	    (event_ends_gap(event) || kind == EVENT_SYS_ENTER || kind == EVENT_SUSPEND))
		end_suspend(hotplug, event->time);

	if (event_ends_gap(event))
		see_gap(hotplug, event);
	else if (event_is_hotplug(event))
		change_phase(hotplug, event);
	else if (kind == EVENT_RESUME)
		see_resume(hotplug, event);
	return kind == EVENT_SUSPEND ? begin_suspend(hotplug, event->time) : 0;
}

/* Returns the last suspend that began before @time, or NULL. */
const struct suspend *hotplug_suspend_before(const struct hotplug *hotplug, uint64_t time)
{
	size_t low = 0, high = hotplug->suspend_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (hotplug->suspends[middle].from < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &hotplug->suspends[low - 1] : NULL;
}

uint64_t hotplug_awake_until(const struct hotplug *hotplug, uint64_t time)
{
	const struct suspend *last = hotplug_suspend_before(hotplug, time);

	return last ? time - last->earlier - (MIN(time, last->to) - last->from) : time;
}

void hotplug_release(struct hotplug *hotplug)
{
	free(hotplug->suspends);
	free(hotplug->cpus);
}
