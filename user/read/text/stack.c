// SPDX-License-Identifier: GPL-2.0-only
/* Stacks, samples and waits. */
#include "base/units.h"
#include "event/counter.h"
#include "read/text/print.h"
#include "timeline/stack.h"

#define FRAME_INDENT 4

static void start_frame(struct view *view, bool *is_line_open)
{
	if (*is_line_open)
		output_char(view->out, '\n');
	*is_line_open = true;
	output_spaces(view->out, view->event_column + FRAME_INDENT);
}

static void print_remark(struct view *view, bool *is_line_open, const char *remark)
{
	start_frame(view, is_line_open);
	output_string(view->out, remark);
}

static void print_user_frame(struct view *view, struct stack_frame frame)
{
	escape_string(view->out, frame.function);
	if (frame.address) {
		output_char(view->out, ' ');
		output_hex(view->out, frame.address);
	} else if (*frame.function != '[') {
		output_string(view->out, " [");
		escape_string(view->out, basename(frame.file));
		output_char(view->out, ']');
	}
}

/**
 * print_frames() - write a line for each frame of a stack, and leave the last one open
 * @view: the view
 * @event: an event with a stack
 * @is_line_open: whether a line is open already
 */
void print_frames(struct view *view, const struct event *event, bool is_line_open)
{
	struct stack stack = stack_of(view->source, event);

	for (size_t i = 0; i < stack.kernel_count; i++) {
		start_frame(view, &is_line_open);
		print_function(view, event_frame(event, i), true);
	}
	if (stack.kernel_count && stack.is_kernel_cut)
		print_remark(view, &is_line_open, "(more frames)");
	for (size_t i = stack.kernel_count; i < stack.count; i++) {
		start_frame(view, &is_line_open);
		print_user_frame(view, stack_frame(&stack, i));
	}
	if (stack.is_user_cut)
		print_remark(view, &is_line_open,
			     stack.count > stack.kernel_count ? "(more user frames)" :
								"(user frames missing)");
	else if (!stack.count)
		print_remark(view, &is_line_open, "(no frames)");
	if (stack.is_user_missing)
		view->caveat = VIEW_UNRESOLVED;
}

/* For a stack that does not come straight after its event. */
void print_stack(struct view *view, const struct event *event)
{
	const struct stack_owner *owner = &event->stack;

	if (owner->sequence) {
		output_string(view->out, "stack of the ");
		output_string(view->out, owner->type->name);
		output_string(view->out, " at ");
		units_write_time(view->out, owner->time, 0);
		output_char(view->out, ':');
	} else {
		output_string(view->out, "stack of an event that is missing:");
	}
	print_frames(view, event, true);
}

void print_sample(struct view *view, const struct event *event)
{
	struct counter counter = { event_number(event, ROLE_COUNTER),
				   event_number(event, ROLE_CONFIG) };

	output_string(view->out, "sample of ");
	if (counter_is_clock(counter))
		units_write_duration(view->out, event_number(event, ROLE_PERIOD));
	else
		output_unsigned(view->out, event_number(event, ROLE_PERIOD));
	output_char(view->out, ' ');
	output_string(view->out, counter_name(counter).text);
	print_frames(view, event, true);
}

static void print_waker(struct view *view, const struct event *event)
{
	output_string(view->out, ", woken by ");
	if (event->wait.waker_context != CONTEXT_TASK) {
		output_string(view->out, event->wait.waker_context == CONTEXT_SOFTIRQ ?
						 "a softirq" :
						 "an interrupt");
	} else if (event->wait.waker) {
		print_task(view, event->wait.waker);
	} else {
		output_string(view->out, "?/");
		output_signed(view->out, event_number(event, ROLE_WAKER));
	}
	output_string(view->out, " at ");
	units_write_time(view->out, event->wait.woken, 0);
}

void print_offcpu(struct view *view, const struct event *event)
{
	bool is_older = event_number(event, ROLE_STATE) == WAIT_STATE_OLDER;

	output_string(view->out, "was off the CPU");
	if (event->has_duration) {
		output_string(view->out, is_older ? " for over " : " for ");
		units_write_duration(view->out, event->duration);
	}
	if (!is_older) {
		output_string(view->out, " (");
		output_string(view->out, event->wait.state);
		output_char(view->out, ')');
	}
	if (event->wait.woken)
		print_waker(view, event);
	print_frames(view, event, true);
}
