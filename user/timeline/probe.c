// SPDX-License-Identifier: GPL-2.0-only
#include "timeline/probe.h"

#define FETCH_SIZE 8
#define MISSING_BITS 32

/* A function's hook lies within this many bytes of its start. */
#define PROLOGUE_SIZE 16

static void load_string(const struct event *event, struct argument *argument)
{
	struct field whole = *argument->field;
	struct bytes *text = &argument->text;
	size_t stored;

	whole.is_string = false;
	field_locate(&whole, event->data, event->size, text);
	stored = text->size;
	text->size = strnlen(text->data, stored);
	argument->is_cut = whole.is_dynamic && stored && text->size == stored &&
			   !argument->is_missing;
}

/**
 * probe_next_argument() - go through the arguments of a kprobe, uprobe or call_enter event
 * @event: the event
 * @position: 0 at first
 * @argument: receives the next
 *
 * Return: false if there are no more.
 */
bool probe_next_argument(const struct event *event, size_t *position, struct argument *argument)
{
	uint32_t missing = event_number(event, ROLE_MISSING);

	while (*position < event->type->field_count) {
		const struct field *field = &event->type->fields[(*position)++];
		unsigned int fetch;

		if (field->offset < PROBE_FIRST_FETCH || (field->is_array && !field->is_string))
			continue;
		fetch = (field->offset - PROBE_FIRST_FETCH) / FETCH_SIZE;
		*argument = (struct argument){
			.field = field,
			.spelling = &event->type->spellings[*position - 1],
			.is_missing = fetch < MISSING_BITS && (missing >> fetch & 1),
		};
		if (field->is_string)
			load_string(event, argument);
		else
			argument->number = field_number(field, event->data);
		return true;
	}
	return false;
}

/* Gets what a kretprobe or call_exit event returned. Returns false if its function is void. */
bool probe_result(const struct event *event, struct argument *result)
{
	const struct event_type *type = event->type;

	for (size_t i = 0; i < type->field_count; i++) {
		if (type->fields[i].name != type->roles[ROLE_RESULT].name)
			continue;
		*result = (struct argument){
			.field = &type->fields[i],
			.spelling = &type->spellings[i],
			.number = event_result(event),
		};
		return true;
	}
	return false;
}

/* Only a kprobe can be in the middle of a function. Any other was in code that has no name now. */
static const struct symbol *probe_symbol(struct source *source, const struct event *event)
{
	uint64_t address = event_number(event, ROLE_FUNCTION);
	enum event_kind kind = event->type->kind;
	const struct symbol *symbol;

	/* ftrace has only the kernel's, whose addresses may be short and whose hooks come later. */
	if (!source->tracer->gives_calls)
		return source_find_symbol(source, address);
	if (probe_is_user(address))
		return NULL;
	symbol = source_find_symbol(source, address);
	if (!symbol || kind == EVENT_KPROBE || kind == EVENT_LOST)
		return symbol;
	return address - symbol->address < PROLOGUE_SIZE ? symbol : NULL;
}

/**
 * probe_name() - name the function or span that an event is about
 * @source: the recording
 * @event: any event
 *
 * Return: untrusted bytes, valid as long as the event; NULL if there is none, or it has no name.
 */
const char *probe_name(struct source *source, const struct event *event)
{
	const struct symbol *symbol;

	if (event->type->kind == EVENT_MARK)
		return event->span.name;
	if (!type_has(event->type, ROLE_FUNCTION))
		return NULL;
	if (event->type->user_function)
		return event->type->user_function;
	symbol = probe_symbol(source, event);
	return symbol ? symbol->name : NULL;
}

/**
 * probe_knows_caller() - tell whether a function event's ROLE_CALLER is where it was called from
 * @source: the recording
 * @event: the event
 *
 * Return: false if a return probe had already replaced that address with its own.
 */
bool probe_knows_caller(struct source *source, const struct event *event)
{
	static const char *const trampolines[] = {
		"arch_rethook_trampoline",
		"__kretprobe_trampoline",
		"return_to_handler",
	};
	uint64_t address = event_number(event, ROLE_CALLER);
	const struct symbol *symbol = source_find_symbol(source, address);

	if (!symbol || address - symbol->address >= PROLOGUE_SIZE)
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(trampolines); i++)
		if (!strcmp(symbol->name, trampolines[i]))
			return false;
	return true;
}
