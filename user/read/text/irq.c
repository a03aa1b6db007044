// SPDX-License-Identifier: GPL-2.0-only
/* Interrupts, and the work that they set off. */
#include "read/text/print.h"

/**
 * print_irq() - show the start or the end of a device's interrupt handler
 * @view: the view
 * @event: the event
 */
void print_irq(struct view *view, const struct event *event)
{
	output_string(view->out, "irq ");
	output_signed(view->out, event_number(event, ROLE_NUMBER));
	if (event->type->kind == EVENT_IRQ_ENTRY) {
		output_string(view->out, " begins: ");
		print_bytes(view, event_bytes(event, ROLE_TEXT));
	} else {
		output_string(view->out,
			      event_number(event, ROLE_RESULT) ? " ends" : " ends, unhandled");
	}
}

/**
 * print_vector() - show the start or the end of one of the CPU's own interrupts
 * @view: the view
 * @event: the event
 */
void print_vector(struct view *view, const struct event *event)
{
	const char *name = event->type->name;

	output_bytes(view->out, name, strrchr(name, '_') - name);
	output_string(view->out, event->type->kind == EVENT_VECTOR_ENTRY ? " interrupt begins" :
									   " interrupt ends");
}

/**
 * print_softirq() - show a softirq being raised, starting or ending
 * @view: the view
 * @event: the event
 */
void print_softirq(struct view *view, const struct event *event)
{
	int64_t number = event_number(event, ROLE_NUMBER);
	const char *name = labels_find(event->type->labels, number);
	enum event_kind kind = event->type->kind;

	output_string(view->out, kind == EVENT_SOFTIRQ_RAISE ? "raises softirq " : "softirq ");
	if (name)
		output_string(view->out, name);
	else
		output_signed(view->out, number);
	if (kind != EVENT_SOFTIRQ_RAISE)
		output_string(view->out, kind == EVENT_SOFTIRQ_ENTRY ? " begins" : " ends");
}

/**
 * print_hrtimer() - show the start or the end of a timer's function
 * @view: the view
 * @event: the event
 */
void print_hrtimer(struct view *view, const struct event *event)
{
	if (event->type->kind == EVENT_HRTIMER_EXIT) {
		output_string(view->out, "hrtimer ends");
		return;
	}
	output_string(view->out, "hrtimer begins: ");
	print_function(view, event_number(event, ROLE_FUNCTION), false);
}
