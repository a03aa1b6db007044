// SPDX-License-Identifier: GPL-2.0-only
/*
 * libtraceevent runs a print format as it is written: it divides by zero, and follows an index or a
 * length out of the event. So only formats in which no event can cause that are given to it.
 */
#include <string.h>

#include "base/number.h"
#include "timeline/print_check.h"

static bool is_safe(const struct tep_event *format, const struct tep_print_arg *arg);

static bool is_constant(const struct tep_print_arg *arg, uint64_t *value)
{
	return arg && arg->type == TEP_PRINT_ATOM && !number_parse(arg->atom.atom, 0, value);
}

static const struct tep_format_field *find_field(const struct tep_event *format, const char *name)
{
	return name ? tep_find_any_field((struct tep_event *)format, name) : NULL;
}

static bool is_dynamic(const struct tep_format_field *field)
{
	return field && field->flags & TEP_FIELD_IS_DYNAMIC;
}

/* Returns the field if it is an array that lies in place. */
static const struct tep_format_field *fixed_array(const struct tep_event *format,
						  const struct tep_print_arg *arg)
{
	const struct tep_format_field *field;

	if (!arg || arg->type != TEP_PRINT_FIELD)
		return NULL;
	field = find_field(format, arg->field.name);
	return field && field->flags & TEP_FIELD_IS_ARRAY && !is_dynamic(field) ? field : NULL;
}

static bool is_safe_operation(const struct tep_event *format, const struct tep_print_arg_op *op)
{
	const struct tep_format_field *array;
	uint64_t value;

	if (!op->op || !op->left || !op->right)
		return false;
	switch (op->op[0]) {
	case '[':
		array = fixed_array(format, op->left);
		return array && array->elementsize && is_constant(op->right, &value) &&
		       value < array->size / array->elementsize;
	case '/':
	case '%':
		return is_constant(op->right, &value) && value && is_safe(format, op->left);
	case '?':
		if (op->right->type != TEP_PRINT_OP)
			return false;
		break;
	}
	return is_safe(format, op->left) && is_safe(format, op->right);
}

static bool is_safe_hex(const struct tep_event *format, const struct tep_print_arg_hex *hex)
{
	const struct tep_format_field *array = fixed_array(format, hex->field);
	uint64_t size;

	if (array)
		return is_constant(hex->size, &size) && size <= (uint64_t)array->size;
	return hex->field && hex->field->type == TEP_PRINT_DYNAMIC_ARRAY && hex->size &&
	       hex->size->type == TEP_PRINT_DYNAMIC_ARRAY_LEN &&
	       hex->size->dynarray.field == hex->field->dynarray.field &&
	       is_dynamic(hex->field->dynarray.field);
}

static bool is_safe(const struct tep_event *format, const struct tep_print_arg *arg)
{
	if (!arg)
		return false;
	switch (arg->type) {
	case TEP_PRINT_NULL:
	case TEP_PRINT_ATOM:
		return true;
	case TEP_PRINT_FIELD:
		return find_field(format, arg->field.name);
	case TEP_PRINT_STRING:
		return is_dynamic(find_field(format, arg->string.string));
	case TEP_PRINT_BITMASK:
	case TEP_PRINT_CPUMASK:
		return is_dynamic(find_field(format, arg->bitmask.bitmask));
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		return is_dynamic(arg->dynarray.field);
	case TEP_PRINT_FLAGS:
		return is_safe(format, arg->flags.field);
	case TEP_PRINT_SYMBOL:
		return is_safe(format, arg->symbol.field);
	case TEP_PRINT_TYPE:
		return is_safe(format, arg->typecast.item);
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
		return is_safe_hex(format, &arg->hex);
	case TEP_PRINT_OP:
		return is_safe_operation(format, &arg->op);
	default:
		return false;
	}
}

/* A '*' takes a width or a length from the event, and a long number could ask for gigabytes. */
static bool has_safe_conversions(const char *text)
{
	while ((text = strchr(text, '%'))) {
		size_t length = strspn(++text, "#+- .0123456789*hlLzZ");

		if (length > 6 || memchr(text, '*', length))
			return false;
		text += length + (text[length] == '%');
	}
	return true;
}

/**
 * print_check() - decide whether libtraceevent may print a type of event
 * @format: the type, whose fields are known to lie within an event
 *
 * Return: true if it may, for any event whose dynamic fields point inside it.
 */
bool print_check(const struct tep_event *format)
{
	if (format->flags & (TEP_EVENT_FL_FAILED | TEP_EVENT_FL_ISBPRINT) ||
	    !format->print_fmt.format || !has_safe_conversions(format->print_fmt.format))
		return false;
	for (const struct tep_print_arg *arg = format->print_fmt.args; arg; arg = arg->next)
		if (!is_safe(format, arg))
			return false;
	return true;
}
