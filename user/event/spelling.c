// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdlib.h>

#include "base/identifier.h"
#include "base/number.h"
#include "event/type.h"

static const struct tep_print_flag_sym *find_names(const struct tep_event *format, const char *name)
{
	for (const struct tep_print_arg *arg = format->print_fmt.args; arg; arg = arg->next) {
		const struct tep_print_arg *of;

		of = arg->type == TEP_PRINT_SYMBOL ? arg->symbol.field : NULL;
		if (of && of->type == TEP_PRINT_FIELD && of->field.name &&
		    !strcmp(of->field.name, name))
			return arg->symbol.symbols;
	}
	return NULL;
}

/* @at is in a print format like "%ps(LABEL=%d, LABEL=%s)", before a label. It may become NULL. */
static void take_label(const char **at, struct bytes *label)
{
	const char *start = *at + 1 + strspn(*at + 1, " ");
	size_t size = strcspn(start, "=,");

	if (size && start[size] == '=')
		*label = (struct bytes){ start, size };
	*at = strchr(start + size, ',');
}

/**
 * spellings_create() - give a type its spellings, if it is a probe's
 * @type: the type, with its kind
 *
 * Return: 0 or -ENOMEM.
 */
int spellings_create(struct event_type *type)
{
	struct tep_event *format = type->format;
	bool is_parsed = !(format->flags & TEP_EVENT_FL_FAILED) && format->print_fmt.format;
	const char *labels = is_parsed ? strchr(format->print_fmt.format, '(') : NULL;

	if (!type_has(type, ROLE_FUNCTION))
		return 0;
	type->spellings = calloc(type->field_count, sizeof(*type->spellings));
	if (!type->spellings)
		return -ENOMEM;
	for (size_t i = 0; i < type->field_count; i++) {
		const struct field *field = &type->fields[i];
		const char *declared = tep_find_field(format, field->name)->type;
		struct spelling *spelling = &type->spellings[i];

		spelling->label = (struct bytes){ field->name, strlen(field->name) };
		spelling->is_hex = field->is_address ||
				   (declared[0] == 'x' && isdigit((unsigned char)declared[1]));
		spelling->is_bool = !strcmp(declared, "bool");
		spelling->names = is_parsed ? find_names(format, field->name) : NULL;
		if (labels && field->offset >= PROBE_FIRST_FETCH)
			take_label(&labels, &spelling->label);
	}
	return 0;
}

/* Returns the C identifier that an enum has for a value, or NULL. */
const char *spelling_find_name(const struct spelling *spelling, const struct field *field,
			       uint64_t value)
{
	uint64_t mask = UINT64_MAX >> (64 - 8 * field->width), named;

	for (const struct tep_print_flag_sym *each = spelling->names; each; each = each->next)
		if (!number_parse(each->value, 0, &named) && !((named ^ value) & mask))
			return identifier_is_valid(each->str) ? each->str : NULL;
	return NULL;
}
