// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdio.h>

#include "analysis/resources/interrupts.h"
#include "base/array.h"
#include "base/escape.h"
#include "export/perfetto/details.h"
#include "syscalls/socket_address.h"
#include "timeline/probe.h"
#include "timeline/stack.h"
#include "timeline/value.h"

static void add(struct details *details, const char *key, Perfetto__DebugAnnotation value)
{
	Perfetto__DebugAnnotation *item = malloc(sizeof(*item));

	if (!item || array_reserve(details->items, details->count + 1)) {
		if (value.value_case == PERFETTO__DEBUG_ANNOTATION__VALUE_STRING_VALUE)
			free(value.string_value);
		free(item);
		details->out_of_memory = true;
		return;
	}
	*item = value;
	item->name = (char *)key;
	details->items[details->count++] = item;
}

static void add_number(struct details *details, const char *key, uint64_t number, bool is_signed,
		       bool is_hex)
{
	Perfetto__DebugAnnotation value = PERFETTO__DEBUG_ANNOTATION__INIT;

	value.uint_value = number;
	value.value_case = is_hex    ? PERFETTO__DEBUG_ANNOTATION__VALUE_POINTER_VALUE :
			   is_signed ? PERFETTO__DEBUG_ANNOTATION__VALUE_INT_VALUE :
				       PERFETTO__DEBUG_ANNOTATION__VALUE_UINT_VALUE;
	add(details, key, value);
}

static void add_bytes(struct details *details, const char *key, struct bytes text)
{
	Perfetto__DebugAnnotation value = PERFETTO__DEBUG_ANNOTATION__INIT;

	value.value_case = PERFETTO__DEBUG_ANNOTATION__VALUE_STRING_VALUE;
	value.string_value = escape_utf8(text.data, text.size);
	if (value.string_value)
		add(details, key, value);
	else
		details->out_of_memory = true;
}

void details_add_unsigned(struct details *details, const char *key, uint64_t value)
{
	add_number(details, key, value, false, false);
}

/* NULL adds nothing. */
void details_add_string(struct details *details, const char *key, const char *string)
{
	if (string)
		add_bytes(details, key, bytes_of(string));
}

/* Adds a text that was put together, and frees it. */
static void add_sequence(struct details *details, const char *key, struct trace_seq *text)
{
	if (text->state == TRACE_SEQ__GOOD)
		add_bytes(details, key, (struct bytes){ text->buffer, text->len });
	else
		details->out_of_memory = true;
	trace_seq_destroy(text);
}

static void add_text(struct details *details, const char *key, struct bytes bytes, bool is_cut)
{
	struct trace_seq text;

	if (!is_cut) {
		add_bytes(details, key, bytes);
		return;
	}
	trace_seq_init(&text);
	trace_seq_printf(&text, "%.*s...", (int)bytes.size, bytes.data);
	add_sequence(details, key, &text);
}

static void add_value(struct details *details, struct value *value)
{
	const struct field *field = value->field;
	struct trace_seq text;
	struct value element;

	switch (value->type) {
	case VALUE_MISSING:
		details_add_string(details, field->name, "?");
		break;
	case VALUE_STRING:
		add_text(details, field->name, value->bytes, value->is_cut);
		break;
	case VALUE_ARRAY:
		trace_seq_init(&text);
		while (value_take_element(&element, value))
			trace_seq_printf(&text, field->is_signed ? "%s%" PRId64 : "%s%" PRIu64,
					 text.len ? "," : "", element.number);
		add_sequence(details, field->name, &text);
		break;
	default:
		add_number(details, field->name, value->number, field->is_signed,
			   value->type == VALUE_HEX);
	}
}

static void add_code(struct details *details, struct source *source, const char *key,
		     uint64_t address)
{
	const struct symbol *symbol = source_find_symbol(source, address);

	if (symbol)
		details_add_string(details, key, symbol->name);
	else
		add_number(details, key, address, false, true);
}

static void add_fields(struct details *details, struct source *source, const struct event *event)
{
	const struct field *roles = event->type->roles;

	event_for_each_value(value, event) {
		const char *name = value.field->name;

		if (name == roles[ROLE_HANDLER].name || name == roles[ROLE_CALLER].name)
			add_code(details, source, name, value.number);
		else
			add_value(details, &value);
	}
	if (event->subject && !type_has(event->type, ROLE_COMM))
		details_add_string(details, "comm", task_name(event->subject));
}

static void add_data(struct details *details, enum argument_type type, struct bytes copy)
{
	struct socket_address address;
	struct trace_seq text;

	if (type == ARG_PATH2 || type == ARG_ATTRIBUTE) {
		add_text(details, type == ARG_PATH2 ? "path2" : "attribute", copy_text(copy),
			 copy_is_cut(copy));
	} else if (type == ARG_ADDRESS) {
		socket_address_decode(&address, copy.data, copy.size);
		add_bytes(details, "address", (struct bytes){ address.text, address.size });
	} else if (type == ARG_ARGV) {
		trace_seq_init(&text);
		for (struct bytes rest = copy; rest.size;) {
			struct bytes word = copy_take_text(&rest);

			trace_seq_printf(&text, "%.*s%s", (int)word.size, word.data,
					 rest.size ? " " : "");
		}
		trace_seq_puts(&text, copy_is_cut(copy) ? "..." : "");
		add_sequence(details, "argv", &text);
	}
}

static void add_copies(struct details *details, const struct event *event)
{
	const struct bytes path = event->syscall.path;

	if (path.size)
		add_text(details, "path", copy_text(path), copy_is_cut(path));
	if (event->syscall.data.size)
		add_data(details, signature_data_type(event->syscall.signature),
			 event->syscall.data);
}

static void add_sys_enter(struct details *details, const struct event *event)
{
	static const char *const keys[] = { "arg0", "arg1", "arg2", "arg3", "arg4", "arg5" };
	const uint8_t *types = event->syscall.signature->types;
	struct bytes file = {};

	/* An offset takes two registers on a 32-bit machine, so the types may not line up. */
	for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++) {
		enum argument_type type = event->syscall.abi ? ARG_HEX : types[i];
		uint64_t value = event->syscall.args[i];

		if (type == ARG_NONE)
			break;
		if (type == ARG_INT || type == ARG_FD || type == ARG_DIRFD)
			add_number(details, keys[i], (int32_t)value, true, false);
		else
			add_number(details, keys[i], value, false, type != ARG_SIZE);
	}
	if (types[0] == ARG_FD || types[0] == ARG_DIRFD)
		file = event_fd_name(event, event->syscall.args[0]);
	if (file.size)
		add_bytes(details, "file", file);
	add_copies(details, event);
}

static void add_return(struct details *details, const struct event *event)
{
	struct value result;

	if (event->type->kind == EVENT_SYS_EXIT) {
		add_number(details, "ret", event_result(event), true, false);
		add_copies(details, event);
	} else if (value_read_result(&result, event)) {
		add_value(details, &result);
	}
	details_add_string(details, "errno", errno_name(event_result(event)));
}

static void add_stack(struct details *details, struct source *source, const struct event *event)
{
	const struct stack stack = stack_of(source, event);
	struct trace_seq text;

	trace_seq_init(&text);
	for (size_t i = 0; i < stack.count; i++) {
		trace_seq_printf(&text, "%s%s", i ? " < " : "", stack_frame(&stack, i).function);
		if (i + 1 == stack.kernel_count && stack.is_kernel_cut)
			trace_seq_puts(&text, " < ...");
	}
	trace_seq_puts(&text, stack.is_user_cut ? " < ..." : "");
	add_sequence(details, "stack", &text);
	if (event->type->kind == EVENT_OFFCPU)
		details_add_string(details, "state", event->wait.state);
}

/* Adds an event's fields, by the names that the JSON replay gives them where it can. */
void details_add_event(struct details *details, struct source *source, const struct event *event)
{
	struct value value;

	switch (event->type->kind) {
	case EVENT_SYS_ENTER:
		add_sys_enter(details, event);
		break;
	case EVENT_SYS_EXIT:
	case EVENT_KRETPROBE:
	case EVENT_CALL_EXIT:
		add_return(details, event);
		break;
	case EVENT_FUNCTION:
		if (probe_knows_caller(source, event))
			add_code(details, source, "caller", event_number(event, ROLE_CALLER));
		break;
	case EVENT_STACK:
	case EVENT_SAMPLE:
	case EVENT_OFFCPU:
		add_stack(details, source, event);
		break;
	case EVENT_IRQ_EXIT:
		value_read(&value, event, &event->type->roles[ROLE_RESULT]);
		add_value(details, &value);
		break;
	case EVENT_MARK:
	case EVENT_VECTOR_EXIT:
	case EVENT_SOFTIRQ_EXIT:
	case EVENT_HRTIMER_EXIT:
		break;
	default:
		add_fields(details, source, event);
	}
}

void details_release(struct details *details)
{
	for (size_t i = 0; i < details->count; i++) {
		if (details->items[i]->value_case == PERFETTO__DEBUG_ANNOTATION__VALUE_STRING_VALUE)
			free(details->items[i]->string_value);
		free(details->items[i]);
	}
	free(details->items);
	*details = (struct details){};
}

/* Returns the name of an event or of its slice, for free(); NULL for want of memory. */
char *details_name(struct source *source, const struct event *event)
{
	const enum event_kind kind = event->type->kind;
	const char *function = probe_name(source, event);
	char name[1024];

	if (kind == EVENT_MARK) {
		struct bytes text = function ? bytes_of(function) :
					       bytes_chomp(event_bytes(event, ROLE_TEXT));

		return escape_utf8(text.data, text.size);
	}
	if (kind == EVENT_IRQ_ENTRY || kind == EVENT_VECTOR_ENTRY || kind == EVENT_SOFTIRQ_ENTRY)
		interrupts_name(event, name, sizeof(name));
	else if (function)
		snprintf(name, sizeof(name), "%s", function);
	else if (type_has(event->type, ROLE_FUNCTION))
		snprintf(name, sizeof(name), "%#" PRIx64, event_number(event, ROLE_FUNCTION));
	else if (kind != EVENT_SYS_ENTER && kind != EVENT_SYS_EXIT)
		snprintf(name, sizeof(name), "%s", event->type->name);
	else if (event->syscall.name)
		snprintf(name, sizeof(name), "%s", event->syscall.name);
	else
		snprintf(name, sizeof(name), "syscall_%" PRId64, event->syscall.nr);
	return escape_utf8(name, strlen(name));
}
