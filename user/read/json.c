// SPDX-License-Identifier: GPL-2.0-only
/* A timeline for programs: one JSON object a line. ktrace-read(1) lists the keys. */
#include "base/json.h"
#include "base/output.h"
#include "event/counter.h"
#include "read/view.h"
#include "syscalls/errno_names.h"
#include "syscalls/socket_address.h"
#include "timeline/event.h"
#include "timeline/probe.h"
#include "timeline/stack.h"

static void write_name(struct output *out, const char *name, uint64_t address)
{
	if (name)
		json_string(out, NULL, name);
	else
		json_hex(out, NULL, address);
}

/* Writes the name of the kernel function that holds an address, or failing that the address. */
static void json_symbol(struct view *view, uint64_t address)
{
	const struct symbol *symbol = source_find_symbol(view->source, address);

	write_name(view->out, symbol ? symbol->name : NULL, address);
}

static void json_probe_place(struct view *view, const struct event *event)
{
	uint64_t address = event_number(event, ROLE_FUNCTION);

	output_string(view->out, "\"func\":");
	write_name(view->out, probe_name(view->source, event), address);
	json_hex(view->out, "address", address);
}

static void json_probe_function(struct view *view, const struct event *event)
{
	json_probe_place(view, event);
	json_key(view->out, "caller");
	if (probe_knows_caller(view->source, event))
		json_symbol(view, event_number(event, ROLE_CALLER));
	else
		json_string(view->out, NULL, NULL);
	if (type_has(event->type, ROLE_SP))
		json_unsigned(view->out, "depth", event->depth);
}

static void write_argument(struct output *out, const struct argument *argument)
{
	int64_t value = argument->number;

	if (argument->spelling->is_bool)
		output_string(out, value ? "true" : "false");
	else if (argument->spelling->is_hex)
		json_hex(out, NULL, value);
	else if (argument->field->is_signed)
		output_signed(out, value);
	else
		output_unsigned(out, value);
}

/* An argument must not hide a key that every such event has. */
static void write_key(struct output *out, const struct field *field)
{
	static const char *const taken[] = { "func", "address", "depth", "cut" };

	output_char(out, '"');
	for (size_t i = 0; i < ARRAY_SIZE(taken); i++)
		if (!strcmp(field->name, taken[i]))
			output_string(out, "arg_");
	output_string(out, field->name);
	output_char(out, '"');
}

static void write_cut_arguments(struct output *out, const struct event *event)
{
	const char *separator = ",\"cut\":[";
	struct argument argument;
	size_t position = 0;

	while (probe_next_argument(event, &position, &argument)) {
		if (!argument.is_cut)
			continue;
		output_string(out, separator);
		write_key(out, argument.field);
		separator = ",";
	}
	output_char(out, ']');
}

static void json_probe_entry(struct view *view, const struct event *event)
{
	struct output *out = view->out;
	struct argument argument;
	size_t position = 0;
	bool has_cut = false;

	json_probe_place(view, event);
	if (event->type->kind == EVENT_CALL_ENTER)
		json_unsigned(out, "depth", event->depth);
	while (probe_next_argument(event, &position, &argument)) {
		output_char(out, ',');
		write_key(out, argument.field);
		output_char(out, ':');
		if (argument.is_missing)
			json_string(out, NULL, NULL);
		else if (argument.field->is_string)
			escape_json(out, argument.text.data, argument.text.size);
		else
			write_argument(out, &argument);
		has_cut |= argument.is_cut;
	}
	if (has_cut)
		write_cut_arguments(out, event);
}

static void json_probe_return(struct view *view, const struct event *event)
{
	const char *error = errno_name(event_result(event));
	struct output *out = view->out;
	struct argument result;

	json_probe_place(view, event);
	if (event->type->kind == EVENT_CALL_EXIT)
		json_unsigned(out, "depth", event->depth);
	json_key(out, "ret");
	if (probe_result(event, &result))
		write_argument(out, &result);
	else
		json_string(out, NULL, NULL);
	if (event->has_duration)
		json_unsigned(out, "duration_ns", event->duration);
	if (error)
		json_string(out, "errno", error);
}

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

static void json_stack(struct view *view, const struct event *event)
{
	const struct stack_owner *owner = &event->stack;

	output_string(view->out, "\"of\":");
	json_string(view->out, NULL, owner->sequence ? owner->type->name : NULL);
	if (owner->sequence)
		json_unsigned(view->out, "of_ts", owner->time);
	write_frames(view, event);
}

static void json_stack_sample(struct view *view, const struct event *event)
{
	struct counter counter = { event_number(event, ROLE_COUNTER),
				   event_number(event, ROLE_CONFIG) };

	output_string(view->out, "\"counter\":");
	json_string(view->out, NULL, counter_name(counter).text);
	json_unsigned(view->out, "period", event_number(event, ROLE_PERIOD));
	write_frames(view, event);
}

static void json_stack_offcpu(struct view *view, const struct event *event)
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

static void write_bytes(struct output *out, const char *key, struct bytes text)
{
	json_key(out, key);
	escape_json(out, text.data, text.size);
}

static void write_cut(struct output *out, const char *key, struct bytes copy)
{
	if (!copy_is_cut(copy))
		return;
	output_string(out, ",\"");
	output_string(out, key);
	output_string(out, "_cut\":true");
}

static void write_text(struct output *out, const char *key, struct bytes copy)
{
	write_bytes(out, key, copy_text(copy));
	write_cut(out, key, copy);
}

static void write_argv(struct output *out, struct bytes copy)
{
	json_key(out, "argv");
	output_char(out, '[');
	for (struct bytes rest = copy; rest.size;) {
		struct bytes word = copy_take_text(&rest);

		escape_json(out, word.data, word.size);
		output_char(out, rest.size ? ',' : ']');
	}
	write_cut(out, "argv", copy);
}

static void write_data(struct output *out, enum argument_type type, struct bytes copy)
{
	struct socket_address address;

	switch (type) {
	case ARG_PATH2:
		write_text(out, "path2", copy);
		break;
	case ARG_ATTRIBUTE:
		write_text(out, "attribute", copy);
		break;
	case ARG_ARGV:
		write_argv(out, copy);
		break;
	case ARG_ADDRESS:
		socket_address_decode(&address, copy.data, copy.size);
		json_unsigned(out, "family", address.family);
		if (address.size)
			write_bytes(out, "address", (struct bytes){ address.text, address.size });
		break;
	case ARG_FD_PAIR:
		output_string(out, ",\"fds\":[");
		output_signed(out, (int)copy_number(copy, 0, sizeof(int)));
		output_char(out, ',');
		output_signed(out, (int)copy_number(copy, sizeof(int), sizeof(int)));
		output_char(out, ']');
		break;
	default:
		break;
	}
}

/**
 * json_syscall_details() - add the members for a syscall's copies and its descriptor
 * @out: the output, within an object that has a member already
 * @event: an entry or an exit
 */
static void json_syscall_details(struct output *out, const struct event *event)
{
	const struct signature *signature = event->syscall.signature;
	struct bytes file = {};

	if (event->syscall.path.size)
		write_text(out, "path", event->syscall.path);
	if (event->syscall.data.size)
		write_data(out, signature_data_type(signature), event->syscall.data);

	if (event->syscall.returns_fd)
		file = event_fd_name(event, event_number(event, ROLE_RESULT));
	else if (event->type->kind == EVENT_SYS_ENTER &&
		 (signature->types[0] == ARG_FD || signature->types[0] == ARG_DIRFD))
		file = event_fd_name(event, event->syscall.args[0]);
	if (file.size)
		write_bytes(out, "file", file);
}

/* A timeline for programs: one JSON object a line. ktrace-read(1) lists the keys. */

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
