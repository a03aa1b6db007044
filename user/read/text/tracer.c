// SPDX-License-Identifier: GPL-2.0-only
/* The events that the tracer itself makes: marks, triggers, hotplug, suspends and losses. */
#include "base/units.h"
#include "read/text/print.h"

static void print_span(struct view *view, const struct event *event)
{
	print_indent(view, event);
	output_string(view->out, event->span.edge == SPAN_BEGIN ? "begin: " : "end: ");
	escape_string(view->out, event->span.name ?: "?");
	print_duration(view, event);
}

/**
 * print_mark() - show a user's text, without the newline that echo adds
 * @view: the view
 * @event: the event
 */
void print_mark(struct view *view, const struct event *event)
{
	struct bytes text = event_bytes(event, ROLE_TEXT);

	if (event->span.edge != SPAN_NONE) {
		print_span(view, event);
		return;
	}
	if (text.size && text.data[text.size - 1] == '\n')
		text.size--;
	output_string(view->out, "mark: ");
	print_bytes(view, text);
}

/**
 * print_reconfigure() - show a change of the event list
 * @view: the view
 * @event: the event
 */
void print_reconfigure(struct view *view, const struct event *event)
{
	output_string(view->out, "now recording events=");
	print_bytes(view, event_bytes(event, ROLE_TEXT));
}

/**
 * print_trigger() - show the condition that has just held
 * @view: the view
 * @event: the event
 */
void print_trigger(struct view *view, const struct event *event)
{
	output_string(view->out, "TRIGGER: ");
	print_bytes(view, event_bytes(event, ROLE_TEXT));
	print_duration(view, event);
}

void print_hotplug(struct view *view, const struct event *event)
{
	static const char *const words[EVENT_KINDS] = {
		[EVENT_CPU_STOPPING] = " is going offline",
		[EVENT_CPU_OFFLINE] = " is offline",
		[EVENT_CPU_STARTING] = " is starting",
		[EVENT_CPU_ONLINE] = " is online",
	};

	output_string(view->out, "CPU ");
	output_unsigned(view->out, event_number(event, ROLE_CPU));
	output_string(view->out, words[event->type->kind]);
	if (!event->has_duration)
		return;
	output_string(view->out, ", after ");
	units_write_duration(view->out, event->duration);
	output_string(view->out, " offline");
}

void print_suspend(struct view *view, const struct event *event)
{
	const bool is_resume = event->type->kind == EVENT_RESUME;

	output_string(view->out, is_resume ? "the machine resumes" : "the machine suspends");
	if (event->has_duration) {
		output_string(view->out, ", after ");
		units_write_duration(view->out, event->duration);
	}
	if (event_number(event, ROLE_COUNT)) {
		output_string(view->out, "; the clock stood still for ");
		units_write_duration(view->out, event_number(event, ROLE_COUNT));
	}
}

/**
 * print_lost() - show how many events are missing, and why
 * @view: the view
 * @event: the event
 */
void print_lost(struct view *view, const struct event *event)
{
	static const char *const reasons[LOST_CAUSES] = {
		[LOST_UNKNOWN] = "for an unknown reason",
		[KTRACER_LOST_FULL] = "the ring was full",
		[KTRACER_LOST_OVERWRITTEN] = "overwritten; this CPU is covered from here",
		[KTRACER_LOST_MISSED] = "the kernel missed the probe on ",
		[KTRACER_LOST_DAMAGED] = "the file is damaged here",
		[KTRACER_LOST_THROTTLED] = "perf throttled the samples; choose a longer period",
		[KTRACER_LOST_DISARMED] = "all kprobes were switched off, in debugfs",
	};

	output_string(view->out, event->lost.is_uncounted ? "LOST at least " : "LOST ");
	output_unsigned(view->out, event->lost.count);
	output_string(view->out, event->lost.count == 1 ? " event: " : " events: ");
	output_string(view->out, reasons[event->lost.cause]);
	if (event->lost.cause == KTRACER_LOST_MISSED)
		print_function(view, event_number(event, ROLE_FUNCTION), true);
}
