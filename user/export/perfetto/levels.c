// SPDX-License-Identifier: GPL-2.0-only
/* Counters. The filters of tasks leave the levels of the machine alone. */
#include <math.h>
#include <stdio.h>

#include "export/perfetto/perfetto.h"

#define COUNTERS_MAX 16384
#define NAME_SIZE 128

struct level {
	uint64_t uuid; /* of its track, or 0 */
	double value;
};

/* The kernel's events that give a level, with the fields that say of what, and that have it. */
static const struct gauge {
	const char *name;
	const char *subject;
	const char *value;
} gauges[] = {
	{ "thermal_temperature", "thermal_zone", "temp" },
	{ "cdev_update", "type", "target" },
	{ "clock_set_rate", "name", "state" },
	{ "clk_set_rate", "name", "rate" },
};

/* Returns false if there is no room for another counter. */
bool perfetto_levels_set(struct perfetto *perfetto, const char *name, double value)
{
	const size_t size = strlen(name);
	struct level *level;

	if (size >= NAME_SIZE)
		return false;
	level = perfetto->counters.count < COUNTERS_MAX ?
			map_get(&perfetto->counters, name, size, sizeof(*level)) :
			map_find(&perfetto->counters, name, size);
	if (!level)
		return false;
	level->value = value;
	if (perfetto->now >= perfetto->from)
		perfetto_put_value(perfetto, &level->uuid, name,
				   perfetto_clamp(perfetto, perfetto->now), value);
	return true;
}

static void put_level(struct perfetto *perfetto, const struct perfetto_cpu *cpu, uint64_t time,
		      enum event_kind kind)
{
	Perfetto__FtraceEvent event = PERFETTO__FTRACE_EVENT__INIT;
	Perfetto__Level level = PERFETTO__LEVEL__INIT;

	level.cpu_id = cpu->number;
	level.state = kind == EVENT_IDLE ? cpu->idle_state : cpu->frequency;
	event.timestamp = time;
	event.cpu_idle = kind == EVENT_IDLE ? &level : NULL;
	event.cpu_frequency = kind == EVENT_IDLE ? NULL : &level;
	perfetto_put_ftrace(perfetto, cpu->number, &event);
}

/* Writes the levels that were set before the window, at its start. */
void perfetto_levels_start(struct perfetto *perfetto)
{
	map_for_each(struct level, level, &perfetto->counters)
		perfetto_put_value(perfetto, &level->uuid, map_key(level), perfetto->from,
				   level->value);
	for (size_t i = 0; i < perfetto_cpu_count(perfetto); i++) {
		if (perfetto->cpus[i].frequency)
			put_level(perfetto, &perfetto->cpus[i], perfetto->from, EVENT_FREQUENCY);
		if (perfetto->cpus[i].idle_state != UINT32_MAX)
			put_level(perfetto, &perfetto->cpus[i], perfetto->from, EVENT_IDLE);
	}
}

/* One CPU may announce the frequency of another. */
static bool see_cpu(struct perfetto *perfetto, const struct event *event)
{
	const uint32_t value = event_number(event, ROLE_LEVEL);
	const enum event_kind kind = event->type->kind;
	const int64_t number = kind == EVENT_IDLE ? event->cpu : event_number(event, ROLE_CPU);
	struct perfetto_cpu *cpu = perfetto->cpus;
	char name[NAME_SIZE];

	while (cpu->number != number)
		if (++cpu == perfetto->cpus + perfetto_cpu_count(perfetto))
			return false;
	if (!filter_numbers_pass(&perfetto->filter->cpus, cpu->number))
		return true;
	*(kind == EVENT_IDLE ? &cpu->idle_state : &cpu->frequency) = value;
	if (perfetto->now >= perfetto->from)
		put_level(perfetto, cpu, event->time, kind);
	if (kind != EVENT_IDLE)
		return true;
	/* Perfetto draws idle states on the track of the frequency, which many machines lack. */
	snprintf(name, sizeof(name), "CPU %u idle state", cpu->number);
	return perfetto_levels_set(perfetto, name, (int32_t)value);
}

/* Android's programs write "C|pid|name|value". */
static bool see_mark(struct perfetto *perfetto, const struct event *event)
{
	const struct bytes text = event_bytes(event, ROLE_TEXT);
	char copy[2 * NAME_SIZE], name[sizeof(copy) + 4], *rest = copy, *words[4], *end;
	double value;

	if (text.size < 2 || text.size >= sizeof(copy) || memcmp(text.data, "C|", 2) != 0)
		return false;
	snprintf(copy, sizeof(copy), "%.*s", (int)text.size, text.data);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = strsep(&rest, "|\n");
	if (!words[3])
		return false;
	value = strtod(words[3], &end);
	snprintf(name, sizeof(name), "%s (%s)", words[2], words[1]);
	return end > words[3] && !*end && isfinite(value) &&
	       perfetto_levels_set(perfetto, name, value);
}

static void see_gauge(struct perfetto *perfetto, const struct event *event,
		      const struct gauge *gauge)
{
	const struct field *subject = type_find_field(event->type, gauge->subject);
	const struct field *value = type_find_field(event->type, gauge->value);
	char name[NAME_SIZE + 1];
	struct bytes text;

	if (!subject || !subject->is_string || !value || value->is_array)
		return;
	field_locate(subject, event->data, event->size, &text);
	snprintf(name, sizeof(name), "%s %.*s", gauge->name, (int)text.size, text.data);
	perfetto_levels_set(perfetto, name, field_number(value, event->data));
}

/* Returns whether nothing more need be written for the event. */
bool perfetto_levels_see(struct perfetto *perfetto, const struct event *event)
{
	const struct event_type *type = event->type;

	if (event->time > perfetto->to || !perfetto_chooses_type(perfetto, type))
		return false;
	if (type->kind == EVENT_IDLE || type->kind == EVENT_FREQUENCY)
		return see_cpu(perfetto, event);
	if (type->kind == EVENT_MARK)
		return filter_run_has_task(&perfetto->pass->filter, event->task) &&
		       see_mark(perfetto, event);
	for (size_t i = 0; type->kind == EVENT_OTHER && i < ARRAY_SIZE(gauges); i++)
		if (!strcmp(type->name, gauges[i].name))
			see_gauge(perfetto, event, &gauges[i]);
	return false;
}
