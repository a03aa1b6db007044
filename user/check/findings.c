// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>

#include "check/findings.h"

/* Fills in and returns @finding, which is about @event. */
const struct finding *finding_describe(struct finding *finding, enum finding_kind kind,
				       const struct event *event, const char *format, ...)
{
	va_list arguments;

	finding->kind = kind;
	finding->time = event->time;
	finding->cpu = event->cpu;
	va_start(arguments, format);
	vsnprintf(finding->text, sizeof(finding->text), format, arguments);
	va_end(arguments);
	return finding;
}

const char *finding_kind_name(enum finding_kind kind)
{
	static const char *const names[] = {
		[FINDING_LOSS] = "loss",     [FINDING_TIME] = "time",
		[FINDING_SWITCH] = "switch", [FINDING_TWO_CPUS] = "two_cpus",
		[FINDING_PAIR] = "pair",     [FINDING_COUNT] = "count",
	};

	return names[kind];
}

/* Counts a finding, and keeps it if it is among the first of its sort. */
void findings_add(struct findings *findings, const struct finding *finding)
{
	uint64_t *count = finding->kind == FINDING_LOSS ? &findings->gaps :
							  &findings->inconsistencies;
	size_t place;

	if (++*count > FINDINGS_KEPT)
		return;
	for (place = findings->count++; place && findings->kept[place - 1].time > finding->time;
	     place--)
		findings->kept[place] = findings->kept[place - 1];
	findings->kept[place] = *finding;
}
