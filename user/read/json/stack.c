// SPDX-License-Identifier: GPL-2.0-only
#include "base/json.h"
#include "event/counter.h"
#include "read/json/probe.h"
#include "read/json/stack.h"
#include "timeline/stack.h"

static void write_flag(struct output *out, const char *key, bool flag)
{
	json_key(out, key);
	output_string(out, flag ? "true" : "false");
}

static void write_user_frames(struct output *out, const struct stack *stack)
{
	output_string(out, ",\"user_frames\":[");
	for (size_t i = stack->kernel_count; i < stack->count; i++) {
		output_string(out, i > stack->kernel_count ? "," : "");
		json_string(out, NULL, stack_frame(stack, i).function);
	}
	output_string(out, "],\"user_files\":[");
	for (size_t i = stack->kernel_count; i < stack->count; i++) {
		output_string(out, i > stack->kernel_count ? "," : "");
		json_string(out, NULL, stack_frame(stack, i).file);
	}
	output_char(out, ']');
	write_flag(out, "is_user_cut", stack->is_user_cut);
}

static void write_frames(struct view *view, const struct event *event)
{
	struct stack stack = stack_of(view->source, event);
	struct output *out = view->out;

	output_string(out, ",\"frames\":[");
	for (size_t i = 0; i < stack.kernel_count; i++) {
		output_string(out, i ? "," : "");
		json_symbol(view, event_frame(event, i));
	}
	output_string(out, "],\"addresses\":[");
	for (size_t i = 0; i < stack.kernel_count; i++) {
		output_string(out, i ? "," : "");
		json_hex(out, NULL, event_frame(event, i));
	}
	output_char(out, ']');
	write_flag(out, "is_cut", stack.is_kernel_cut);
	if (stack.count > stack.kernel_count || stack.is_user_cut)
		write_user_frames(out, &stack);
	if (stack.is_user_missing)
		view->caveat = VIEW_UNRESOLVED;
}

void json_stack(struct view *view, const struct event *event)
{
	const struct stack_owner *owner = &event->stack;

	output_string(view->out, "\"of\":");
	json_string(view->out, NULL, owner->sequence ? owner->type->name : NULL);
	if (owner->sequence)
		json_unsigned(view->out, "of_ts", owner->time);
	write_frames(view, event);
}

void json_stack_sample(struct view *view, const struct event *event)
{
	struct counter counter = { event_number(event, ROLE_COUNTER),
				   event_number(event, ROLE_CONFIG) };

	output_string(view->out, "\"counter\":");
	json_string(view->out, NULL, counter_name(counter).text);
	json_unsigned(view->out, "period", event_number(event, ROLE_PERIOD));
	write_frames(view, event);
}

void json_stack_offcpu(struct view *view, const struct event *event)
{
	const struct task *waker = event->wait.waker;
	struct output *out = view->out;

	output_string(out, "\"state\":");
	json_string(out, NULL, event->wait.state);
	if (event->has_duration) {
		json_unsigned(out, "start_ts", event->wait.start);
		json_unsigned(out, "duration_ns", event->duration);
	}
	if (event->wait.woken) {
		json_unsigned(out, "woken_ts", event->wait.woken);
		json_signed(out, "waker_tid", event_number(event, ROLE_WAKER));
		json_string(out, "waker_comm", waker ? task_name(waker) : NULL);
		json_string(out, "waker_ctx", event_context_name(event->wait.waker_context));
	}
	write_frames(view, event);
}
