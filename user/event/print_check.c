// SPDX-License-Identifier: GPL-2.0-only
/*
 * libtraceevent runs a print format as it is written: it divides by zero, and follows an index or a
 * length out of the event. So it is given only the events for which that cannot happen.
 */
#include <stdlib.h>

#include "event/print_check.h"

/* What is to be printed. */
struct print_input {
	const struct tep_event *format; /* its type, whose fields are known to lie within it */
	struct bytes event; /* its bytes; with NULL data, any event of the type */
};

/* Returns the field of that name, which may be NULL, or NULL. */
static const struct tep_format_field *print_find_field(const struct print_input *input,
						       const char *name)
{
	return name ? tep_find_any_field((struct tep_event *)input->format, name) : NULL;
}

/* Gives the bytes of a field's content. Returns false if they cannot be told. */
static bool print_extent(const struct print_input *input, const struct tep_format_field *format,
			 uint64_t *size)
{
	struct bytes content;
	struct field field;

	if (!format || field_init(&field, format))
		return false;
	*size = field.size;
	if (field.size && !field.is_dynamic)
		return true;
	field.is_string = false;
	if (!input->event.data ||
	    !field_locate(&field, input->event.data, input->event.size, &content))
		return false;
	*size = content.size;
	return true;
}

/* The library extends no sign. */
static bool read_field(const struct print_input *input, const char *name, uint64_t *value)
{
	const struct tep_format_field *field = print_find_field(input, name);

	if (!field || !input->event.data)
		return false;
	*value = tep_read_number(input->format->tep, input->event.data + field->offset,
				 field->size);
	return true;
}

/* The highest value that a cast is sure to leave alone. */
static uint64_t cast_limit(const char *type)
{
	if (strchr(type, '8') || strstr(type, "char"))
		return INT8_MAX;
	return strstr(type, "16") || strstr(type, "short") ? INT16_MAX : INT32_MAX;
}

static bool calculate(const char *op, uint64_t left, uint64_t right, uint64_t *value)
{
	if (!strcmp(op, "+"))
		*value = left + right;
	else if (!strcmp(op, "-"))
		*value = left - right;
	else if (!strcmp(op, "*"))
		*value = left * right;
	else if (!strcmp(op, "/") && right)
		*value = left / right;
	else if (!strcmp(op, "&"))
		*value = left & right;
	else if (!strcmp(op, "<<") && right < 64)
		*value = left << right;
	else if (!strcmp(op, ">>") && right < 64)
		*value = left >> right;
	else if (!strcmp(op, "=="))
		*value = left == right;
	else if (!strcmp(op, "!="))
		*value = left != right;
	else if (!strcmp(op, "<"))
		*value = left < right;
	else if (!strcmp(op, ">"))
		*value = left > right;
	else if (!strcmp(op, "!"))
		*value = !right;
	else
		return false;
	return true;
}

static bool print_value(const struct print_input *input, const struct tep_print_arg *arg,
			uint64_t *value);

static bool operate(const struct print_input *input, const struct tep_print_arg_op *op,
		    uint64_t *value)
{
	uint64_t left, right;

	if (!op->op || !op->right || !print_value(input, op->left, &left))
		return false;
	if (!strcmp(op->op, "?"))
		return op->right->type == TEP_PRINT_OP &&
		       print_value(input, left ? op->right->op.left : op->right->op.right, value);
	return print_value(input, op->right, &right) && calculate(op->op, left, right, value);
}

/**
 * print_value() - work out what libtraceevent will make of an expression
 * @input: the event
 * @arg: the expression, or NULL
 * @value: receives the result
 *
 * This knows only what the kernel's formats use for lengths, indexes and divisors.
 *
 * Return: false if it cannot be told.
 */
static bool print_value(const struct print_input *input, const struct tep_print_arg *arg,
			uint64_t *value)
{
	if (!arg)
		return false;
	switch (arg->type) {
	case TEP_PRINT_NULL:
		*value = 0;
		return true;
	case TEP_PRINT_ATOM:
		*value = strtoull(arg->atom.atom, NULL, 0);
		return true;
	case TEP_PRINT_FIELD:
		return read_field(input, arg->field.name, value);
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		return arg->dynarray.field && arg->dynarray.field->flags & TEP_FIELD_IS_DYNAMIC &&
		       print_extent(input, arg->dynarray.field, value);
	case TEP_PRINT_TYPE:
		return arg->typecast.type && print_value(input, arg->typecast.item, value) &&
		       *value <= cast_limit(arg->typecast.type);
	case TEP_PRINT_OP:
		return operate(input, &arg->op, value);
	default:
		return false;
	}
}

/* A width of more digits could ask for gigabytes. */
#define WIDTH_DIGITS 4
#define WIDTH_MAX 9999
#define CPUMASK_BYTES_MAX 1024

/* One '%' of a format string. */
struct conversion {
	struct bytes flags; /* what lies between it and its letter */
	const char *letter; /* its letter, and the rest of the string */
};

static bool is_safe(const struct print_input *input, const struct tep_print_arg *arg);

static bool is_dynamic(const struct tep_format_field *field)
{
	return field && field->flags & TEP_FIELD_IS_DYNAMIC;
}

static const struct tep_print_arg *skip_casts(const struct tep_print_arg *arg)
{
	while (arg && arg->type == TEP_PRINT_TYPE)
		arg = arg->typecast.item;
	return arg;
}

/* Returns the field whose content an expression points to, or NULL. */
static const struct tep_format_field *array_of(const struct print_input *input,
					       const struct tep_print_arg *arg)
{
	const struct tep_format_field *field;

	if (arg && arg->type == TEP_PRINT_DYNAMIC_ARRAY)
		return is_dynamic(arg->dynarray.field) ? arg->dynarray.field : NULL;
	if (!arg || arg->type != TEP_PRINT_FIELD)
		return NULL;
	field = print_find_field(input, arg->field.name);
	return is_dynamic(field) ? NULL : field;
}

static bool holds(const struct print_input *input, const struct tep_print_arg *array,
		  const struct tep_print_arg *count, uint64_t width)
{
	uint64_t size, wanted;

	return width && print_extent(input, array_of(input, array), &size) &&
	       print_value(input, count, &wanted) && wanted <= size / width &&
	       is_safe(input, count);
}

static bool is_safe_index(const struct print_input *input, const struct tep_print_arg_op *op)
{
	const struct tep_format_field *array = array_of(input, skip_casts(op->left));
	uint64_t size, index;

	return print_extent(input, array, &size) && print_value(input, op->right, &index) &&
	       index < size / (array->elementsize ?: 1) && is_safe(input, op->left) &&
	       is_safe(input, op->right);
}

static bool is_safe_operation(const struct print_input *input, const struct tep_print_arg_op *op)
{
	uint64_t value;

	if (!op->op || !op->left || !op->right)
		return false;
	switch (op->op[0]) {
	case '[':
		return is_safe_index(input, op);
	case '/':
	case '%':
		if (!print_value(input, op->right, &value) || !value)
			return false;
		break;
	case '?':
		if (op->op[1] || op->right->type != TEP_PRINT_OP)
			return false;
		if (print_value(input, op->left, &value))
			return is_safe(input, op->left) &&
			       is_safe(input, value ? op->right->op.left : op->right->op.right);
		return is_safe(input, op->left) && is_safe(input, op->right->op.left) &&
		       is_safe(input, op->right->op.right);
	}
	return is_safe(input, op->left) && is_safe(input, op->right);
}

/*
 * The library does not tell which function of its plugins is called. Those of one argument take a
 * number, but for one that source/formats.c watches. scsi_trace_parse_cdb(p, cdb, length) reads up
 * to 32 bytes whatever the length, for which an event's buffer has room.
 */
static bool is_safe_call(const struct print_input *input, const struct tep_print_arg *args)
{
	size_t count = 0;

	for (const struct tep_print_arg *arg = args; arg; arg = arg->next, count++)
		if (!is_safe(input, arg))
			return false;
	return count == 1 || (count == 3 && args->next->type == TEP_PRINT_DYNAMIC_ARRAY);
}

static bool is_safe_cpumask(const struct print_input *input, const char *name)
{
	const struct tep_format_field *field = print_find_field(input, name);
	uint64_t size;

	return is_dynamic(field) && print_extent(input, field, &size) && size &&
	       size <= CPUMASK_BYTES_MAX;
}

static bool is_safe(const struct print_input *input, const struct tep_print_arg *arg)
{
	uint64_t width;

	if (!arg)
		return false;
	switch (arg->type) {
	case TEP_PRINT_NULL:
	case TEP_PRINT_ATOM:
		return true;
	case TEP_PRINT_FIELD:
		return print_find_field(input, arg->field.name);
	case TEP_PRINT_STRING:
		return is_dynamic(print_find_field(input, arg->string.string));
	case TEP_PRINT_BITMASK:
		return is_dynamic(print_find_field(input, arg->bitmask.bitmask));
	case TEP_PRINT_CPUMASK:
		return is_safe_cpumask(input, arg->bitmask.bitmask);
	case TEP_PRINT_DYNAMIC_ARRAY:
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		return is_dynamic(arg->dynarray.field);
	case TEP_PRINT_FLAGS:
		return is_safe(input, arg->flags.field);
	case TEP_PRINT_SYMBOL:
		return is_safe(input, arg->symbol.field);
	case TEP_PRINT_TYPE:
		return is_safe(input, arg->typecast.item);
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
		return holds(input, arg->hex.field, arg->hex.size, 1);
	case TEP_PRINT_INT_ARRAY:
		return print_value(input, arg->int_array.el_size, &width) &&
		       is_safe(input, arg->int_array.el_size) &&
		       holds(input, arg->int_array.field, arg->int_array.count, width);
	case TEP_PRINT_FUNC:
		return is_safe_call(input, arg->func.args);
	case TEP_PRINT_OP:
		return is_safe_operation(input, &arg->op);
	default:
		return false;
	}
}

/* Finds the next conversion and moves @text past it. Returns false at the end. */
static bool next_conversion(const char **text, struct conversion *conversion)
{
	const char *at = *text;

	while (*at && (*at != '%' || at[1] == '%'))
		at += (*at == '%' || *at == '\\') && at[1] ? 2 : 1;
	if (!*at++)
		return false;
	conversion->flags = (struct bytes){ at, strspn(at, "#+-.0123456789*hlLzZ") };
	conversion->letter = at + conversion->flags.size;
	*text = conversion->letter + !!*conversion->letter;
	return true;
}

static bool has_flag(const struct conversion *conversion, char flag)
{
	return memchr(conversion->flags.data, flag, conversion->flags.size);
}

/* Whether every version of the library takes an argument for it. */
static bool is_common(const struct conversion *conversion)
{
	return *conversion->letter && strchr("cdiopsuxX", *conversion->letter) &&
	       !has_flag(conversion, '+');
}

static bool has_safe_flags(const struct conversion *conversion)
{
	for (const char *at = conversion->flags.data; at < conversion->letter; at++) {
		if (strspn(at, "0123456789") > WIDTH_DIGITS)
			return false;
		/* These would have printf() read wide characters. */
		if (*conversion->letter == 's' && strchr("lLzZ", *at))
			return false;
	}
	return true;
}

/* A '*' takes a width from the event. Given a negative one, the library omits it from printf(). */
static bool has_safe_conversions(const struct print_input *input)
{
	const struct tep_print_arg *arg = input->format->print_fmt.args;
	const char *text = input->format->print_fmt.format;
	struct conversion conversion;
	bool is_in_step = true;
	uint64_t width;

	while (next_conversion(&text, &conversion)) {
		if (!has_safe_flags(&conversion))
			return false;
		is_in_step &= is_common(&conversion);
		if (has_flag(&conversion, '*')) {
			if (!is_in_step || !arg || !print_value(input, arg, &width) ||
			    width > WIDTH_MAX)
				return false;
			arg = arg->next;
		}
		arg = arg ? arg->next : NULL;
	}
	return true;
}

/**
 * print_check() - decide whether libtraceevent may print an event
 * @format: its type, whose fields are known to lie within it
 * @event: the event, whose dynamic fields point inside it; with NULL data, any such event
 *
 * Return: true if it may.
 */
bool print_check(const struct tep_event *format, struct bytes event)
{
	const struct print_input input = { format, event };

	/* source/formats.c leaves only the handlers that are safe. */
	if (format->flags & TEP_EVENT_FL_FAILED)
		return format->handler;
	if (format->flags & TEP_EVENT_FL_ISBPRINT || !format->print_fmt.format ||
	    !has_safe_conversions(&input))
		return false;
	for (const struct tep_print_arg *arg = format->print_fmt.args; arg; arg = arg->next)
		if (!is_safe(&input, arg))
			return false;
	return true;
}

/**
 * print_takes_as_bytes() - tell whether an array of char holds something other than text
 * @format: the type
 * @name: the array's field
 *
 * Return: true if the print format shows it in hexadecimal, or as an address such as "%pM".
 */
bool print_takes_as_bytes(const struct tep_event *format, const char *name)
{
	const struct tep_print_arg *arg = format->print_fmt.args;
	const struct print_input input = { .format = format };
	const char *text = format->print_fmt.format;
	struct conversion conversion;

	if (format->flags & TEP_EVENT_FL_FAILED || !text)
		return false;
	for (; arg && next_conversion(&text, &conversion); arg = arg->next) {
		const struct tep_format_field *array = NULL;

		if (has_flag(&conversion, '*') && arg->next)
			arg = arg->next;
		if (arg->type == TEP_PRINT_HEX || arg->type == TEP_PRINT_HEX_STR)
			array = array_of(&input, arg->hex.field);
		else if (*conversion.letter == 'p')
			array = array_of(&input, skip_casts(arg));
		if (array && !strcmp(array->name, name))
			return true;
	}
	return false;
}
