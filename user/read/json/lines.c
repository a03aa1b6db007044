// SPDX-License-Identifier: GPL-2.0-only
/* A timeline for programs: one JSON object a line. ktrace-read(1) lists the keys. */
#include "base/json.h"
#include "read/json/probe.h"
#include "read/json/stack.h"
#include "read/json/syscall.h"
#include "read/view.h"
#include "syscalls/errno_names.h"

static void write_number(struct output *out, const struct field *field, const char *at, bool as_hex)
{
	int64_t value = field_load(field, at);

	if (as_hex)
		json_hex(out, NULL, value);
	else if (field->is_signed)
		output_signed(out, value);
	else
		output_unsigned(out, value);
}

static void write_value(struct output *out, const struct event *event, const struct field *field,
			bool as_hex)
{
	struct bytes content;

	if (!field->is_array) {
		write_number(out, field, event->data + field->offset, as_hex);
		return;
	}
	field_locate(field, event->data, event->size, &content);
	if (field->is_string) {
		escape_json(out, content.data, content.size);
		return;
	}
	output_char(out, '[');
	for (size_t at = 0; at + field->width <= content.size; at += field->width) {
		if (at)
			output_char(out, ',');
		write_number(out, field, content.data + at, as_hex);
	}
	output_char(out, ']');
}

/* Every field of the format, by its own name. */
static void write_fields(struct view *view, const struct event *event)
{
	const struct event_type *type = event->type;
	struct output *out = view->out;

	for (size_t i = 0; i < type->field_count; i++) {
		const struct field *field = &type->fields[i];

		if (i)
			output_char(out, ',');
		output_char(out, '"');
		output_string(out, field->name);
		output_string(out, "\":");
		if (field->name == type->roles[ROLE_STATE].name)
			json_string(out, NULL, event->prev.state);
		else
			write_value(out, event, field, field->is_address);
	}
}

static void write_switch(struct view *view, const struct event *event)
{
	write_fields(view, event);
	if (!type_has(event->type, ROLE_OLD_COMM))
		json_string(view->out, "prev_comm", task_name(event->prev.task));
	if (!type_has(event->type, ROLE_COMM))
		json_string(view->out, "next_comm", task_name(event->subject));
}

static void write_with_comm(struct view *view, const struct event *event)
{
	write_fields(view, event);
	if (!type_has(event->type, ROLE_COMM))
		json_string(view->out, "comm", task_name(event->subject));
}

static void write_fork(struct view *view, const struct event *event)
{
	write_fields(view, event);
	if (!type_has(event->type, ROLE_OLD_COMM))
		json_string(view->out, "parent_comm", task_name(event->task));
}

static void write_syscall(struct view *view, const struct event *event)
{
	output_string(view->out, "\"name\":");
	json_string(view->out, NULL, event->syscall.name);
	json_signed(view->out, "nr", event->syscall.nr);
	json_string(view->out, "abi", syscall_abi_name(event->syscall.abi));
}

static void write_sys_enter(struct view *view, const struct event *event)
{
	write_syscall(view, event);
	json_key(view->out, "args");
	write_value(view->out, event, &event->type->roles[ROLE_ARGS], true);
	json_syscall_details(view->out, event);
}

static void write_return(struct view *view, const struct event *event)
{
	json_signed(view->out, "ret", event_number(event, ROLE_RESULT));
	if (event->has_duration)
		json_unsigned(view->out, "duration_ns", event->duration);
}

static void write_sys_exit(struct view *view, const struct event *event)
{
	const char *error = errno_name(event_number(event, ROLE_RESULT));

	write_syscall(view, event);
	write_return(view, event);
	if (error)
		json_string(view->out, "errno", error);
	json_syscall_details(view->out, event);
}

static void write_mark(struct view *view, const struct event *event)
{
	struct bytes text = event_bytes(event, ROLE_TEXT);

	/* The kernel's trace_marker adds a newline. */
	if (!strcmp(event->type->system, "ftrace") && text.size && text.data[text.size - 1] == '\n')
		text.size--;
	output_string(view->out, "\"text\":");
	escape_json(view->out, text.data, text.size);
	if (event->span.edge == SPAN_NONE)
		return;
	json_string(view->out, "span", event->span.edge == SPAN_BEGIN ? "begin" : "end");
	json_string(view->out, "name", event->span.name);
	json_unsigned(view->out, "depth", event->depth);
	if (event->has_duration)
		json_unsigned(view->out, "duration_ns", event->duration);
}

static void write_trigger(struct view *view, const struct event *event)
{
	struct bytes condition = event_bytes(event, ROLE_TEXT);

	output_string(view->out, "\"condition\":");
	escape_json(view->out, condition.data, condition.size);
	json_unsigned(view->out, "number", event_number(event, ROLE_NUMBER));
	json_signed(view->out, "pid", event->subject->tid);
	json_string(view->out, "comm", task_name(event->subject));
	if (event->has_duration)
		json_unsigned(view->out, "duration_ns", event->duration);
}

static void write_hrtimer(struct view *view, const struct event *event)
{
	write_fields(view, event);
	json_key(view->out, "func");
	json_symbol(view, event_number(event, ROLE_FUNCTION));
}

static void write_with_duration(struct view *view, const struct event *event)
{
	write_fields(view, event);
	if (event->has_duration)
		json_unsigned(view->out, "duration_ns", event->duration);
}

static void write_lost(struct view *view, const struct event *event)
{
	output_string(view->out, "\"count\":");
	output_unsigned(view->out, event->lost.count);
	json_string(view->out, "cause", event_cause_name(event->lost.cause));
	if (event->lost.is_uncounted)
		output_string(view->out, ",\"uncounted\":true");
	if (event->lost.cause == KTRACER_LOST_MISSED) {
		output_char(view->out, ',');
		json_probe_place(view, event);
	}
}

static void (*const writers[EVENT_KINDS])(struct view *view, const struct event *event) = {
	/* clang-format off */
	[EVENT_LOST] = write_lost,
	[EVENT_SWITCH] = write_switch,
	[EVENT_WAKING] = write_with_comm,
	[EVENT_WAKEUP] = write_with_comm,
	[EVENT_WAKEUP_NEW] = write_with_comm,
	[EVENT_MIGRATE] = write_with_comm,
	[EVENT_FORK] = write_fork,
	[EVENT_SYS_ENTER] = write_sys_enter,
	[EVENT_SYS_EXIT] = write_sys_exit,
	[EVENT_HRTIMER_ENTRY] = write_hrtimer,
	[EVENT_MARK] = write_mark,
	[EVENT_TRIGGER] = write_trigger,
	[EVENT_CPU_STARTING] = write_with_duration,
	[EVENT_RESUME] = write_with_duration,
	[EVENT_FUNCTION] = json_probe_function,
	[EVENT_KPROBE] = json_probe_entry,
	[EVENT_UPROBE] = json_probe_entry,
	[EVENT_CALL_ENTER] = json_probe_entry,
	[EVENT_KRETPROBE] = json_probe_return,
	[EVENT_CALL_EXIT] = json_probe_return,
	[EVENT_STACK] = json_stack,
	[EVENT_SAMPLE] = json_stack_sample,
	[EVENT_OFFCPU] = json_stack_offcpu,
	/* clang-format on */
};

static void write_task(struct output *out, const struct task *task)
{
	if (task && task->pid != TASK_PID_UNKNOWN)
		json_signed(out, "pid", task->pid);
	else
		json_string(out, "pid", NULL);
	if (task)
		json_signed(out, "tid", task->tid);
	else
		json_string(out, "tid", NULL);
	json_string(out, "comm", task ? task_name(task) : NULL);
}

static void json_show(struct view *view, const struct event *event)
{
	struct output *out = view->out;

	output_string(out, "{\"ts\":");
	output_unsigned(out, event->time);
	json_unsigned(out, "cpu", event->cpu);
	write_task(out, event->task);
	output_string(out, ",\"ctx\":\"");
	output_string(out, event_context_name(event->context));
	output_string(out, "\",\"event\":\"");
	output_string(out, event->type->name);
	output_string(out, "\",\"fields\":{");
	if (writers[event->type->kind])
		writers[event->type->kind](view, event);
	else
		write_fields(view, event);
	output_string(out, "}}\n");
}

const struct view_ops json_view = {
	.show = json_show,
};
