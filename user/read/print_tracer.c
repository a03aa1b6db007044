// SPDX-License-Identifier: GPL-2.0-only
/* The events that the tracer itself makes: probes, marks and losses. */
#include "read/print.h"
#include "symbols/errno_names.h"

/**
 * print_call() - show a function's entry, and its caller
 * @view: the view
 * @event: the event
 */
void print_call(struct view *view, const struct event *event)
{
	print_function(view, event_number(event, ROLE_FUNCTION), false);
	output_string(view->out, " <- ");
	print_function(view, event_number(event, ROLE_CALLER), false);
}

/**
 * print_kprobe() - show a probe's hit
 * @view: the view
 * @event: the event
 */
void print_kprobe(struct view *view, const struct event *event)
{
	output_string(view->out, "kprobe ");
	print_function(view, event_number(event, ROLE_FUNCTION), true);
}

/**
 * print_kretprobe() - show a function's return; its type is unknown, so an errno is only a hint
 * @view: the view
 * @event: the event
 */
void print_kretprobe(struct view *view, const struct event *event)
{
	int64_t ret = event_number(event, ROLE_RESULT);
	const char *name = errno_name(ret);

	output_string(view->out, "kretprobe ");
	print_function(view, event_number(event, ROLE_FUNCTION), false);
	output_string(view->out, " = ");
	print_result(view, ret);
	if (name) {
		output_string(view->out, " (");
		output_string(view->out, name);
		output_char(view->out, ')');
	}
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
	};

	output_string(view->out, "LOST ");
	output_unsigned(view->out, event->lost.count);
	output_string(view->out, event->lost.count == 1 ? " event: " : " events: ");
	output_string(view->out, reasons[event->lost.cause]);
	if (event->lost.cause == KTRACER_LOST_MISSED)
		print_function(view, event_number(event, ROLE_FUNCTION), true);
}
