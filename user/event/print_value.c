// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "event/print_value.h"

/* Returns the field of that name, which may be NULL, or NULL. */
const struct tep_format_field *print_find_field(const struct print_input *input, const char *name)
{
	return name ? tep_find_any_field((struct tep_event *)input->format, name) : NULL;
}

/* Gives the bytes of a field's content. Returns false if they cannot be told. */
bool print_extent(const struct print_input *input, const struct tep_format_field *format,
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
bool print_value(const struct print_input *input, const struct tep_print_arg *arg, uint64_t *value)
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
