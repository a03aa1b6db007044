// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

#include "export/dat/targets.h"
#include "source/dat/layout.h"

#define ID_LINE "\nID: "
#define PRINT_LINE "\nprint fmt: "
/* How the print format of a probe starts. */
#define PRINT_FUNCTION PRINT_LINE "\"%ps"

/* Returns @text from where @wanted starts in it, or nothing. */
static struct bytes find_text(struct bytes text, const char *wanted)
{
	const char *at = text.size ? memmem(text.data, text.size, wanted, strlen(wanted)) : NULL;

	return at ? (struct bytes){ at, text.data + text.size - at } : (struct bytes){ "", 0 };
}

/* Finds, for each type's index, its format text from the end of the line with its ID. */
static void find_bodies(struct bytes *bodies, const char *text, const struct type_table *table)
{
	for (const char *end; *text; text = end + !!*end) {
		const struct event_type *type = NULL;
		char *body = NULL;
		struct bytes id;

		end = strstr(text, "\nsystem: ") ?: strchr(text, '\0');
		id = find_text((struct bytes){ text, end - text }, ID_LINE);
		if (id.size)
			type = type_table_find(table, strtoul(id.data + strlen(ID_LINE), &body, 0));
		if (type && body <= end)
			bodies[type->index] = (struct bytes){ body, end - body };
	}
}

static void place_fields(struct dat_target *result, const struct event_type *type, size_t long_size)
{
	const struct dat_field *fields = result->shape->fields;

	result->size = DAT_COMMON_SIZE;
	for (size_t i = 0; fields[i].declaration; i++) {
		result->offsets[i] = roundup(result->size, fields[i].alignment ?: fields[i].size);
		result->sizes[i] = fields[i].content == DAT_FRAMES ? DAT_CALLERS * long_size :
								     fields[i].size;
		result->size = result->offsets[i] + result->sizes[i];
		if (fields[i].origin)
			result->origins[i] = type_find_field(type, fields[i].origin);
	}
}

static void write_shape(FILE *file, const struct dat_target *type, struct bytes body)
{
	const struct dat_field *fields = type->shape->fields;
	struct bytes print = find_text(body, PRINT_LINE);

	fputs("\nformat:\n" DAT_COMMON_FIELDS "\n", file);
	for (size_t i = 0; fields[i].declaration; i++)
		fprintf(file, "\tfield:%s;\toffset:%u;\tsize:%u;\tsigned:%d;\n",
			fields[i].declaration, type->offsets[i], type->sizes[i],
			fields[i].is_signed);
	if (type->shape->print)
		fprintf(file, PRINT_LINE "%s", type->shape->print);
	else
		fwrite(print.data, 1, print.size, file);
}

/* Only the kernel's functions are in kallsyms, so that of a program is named in the format. */
static void write_body(FILE *file, const struct event_type *type, struct bytes body)
{
	struct bytes print = find_text(body, PRINT_FUNCTION);

	if (!type->user_function || !print.size) {
		fwrite(body.data, 1, body.size, file);
		return;
	}
	fwrite(body.data, 1, body.size - print.size, file);
	fputs(PRINT_LINE "\"", file);
	for (const char *at = type->user_function; *at; at++)
		fputc(isgraph((uint8_t)*at) && !strchr("\"\\%(", *at) ? *at : '_', file);
	fputs("@0x%lx", file);
	fwrite(print.data + strlen(PRINT_FUNCTION), 1, print.size - strlen(PRINT_FUNCTION), file);
}

static int make_format(struct dat_target *result, const struct event_type *type, struct bytes body)
{
	const bool is_renamed = result->shape && result->shape->system;
	size_t size;
	FILE *file = open_memstream(&result->format, &size);

	if (!file)
		return -ENOMEM;
	result->system = is_renamed ? result->shape->system : type->system;
	fprintf(file, "name: %s" ID_LINE "%u", is_renamed ? result->shape->name : type->name,
		result->id);
	while (body.size && body.data[body.size - 1] == '\n')
		body.size--;
	if (result->shape)
		write_shape(file, result, body);
	else
		write_body(file, type, body);
	fputc('\n', file);
	return fclose(file) ? -ENOMEM : 0;
}

static int add_types(struct dat_targets *types, const struct type_table *table,
		     const struct bytes *bodies, size_t long_size)
{
	static const struct dat_shape *const extras[DAT_EXTRAS] = {
		[DAT_EXTRA_USER_STACK] = &dat_user_stack_shape,
		[DAT_EXTRA_GAP] = &dat_gap_shape,
	};
	static const struct event_type none;

	for (size_t i = 0; i < types->count; i++) {
		const struct event_type *type = i < table->count ? &table->types[i] : &none;
		struct dat_target *result = &types->types[i];

		if (type->format && !bodies[i].size)
			return -EBADMSG;
		result->shape = i < table->count ? dat_shape_find(type) : extras[i - table->count];
		if (result->shape)
			place_fields(result, type, long_size);
		/* All losses share the first format, whether or not a record told of them. */
		result->id = result->shape == &dat_lost_shape ? 1 : i + 1;
		if (result->id == i + 1 && make_format(result, type, bodies[i]))
			return -ENOMEM;
	}
	return 0;
}

/**
 * dat_targets_init() - decide what each type of a recording becomes
 * @types: receives the result; to be released even on failure
 * @source: the recording
 * @table: its types, which must outlive @types
 * @long_size: the bytes of a long in the file
 * @error: describes a failure
 *
 * IDs are given anew from 1, as KernelShark keeps them in 16 bits with a sign.
 *
 * Return: 0 or a negative errno.
 */
int dat_targets_init(struct dat_targets *types, const struct source *source,
		     const struct type_table *table, size_t long_size, struct error *error)
{
	const size_t count = table->count + DAT_EXTRAS;
	struct bytes *bodies;
	int err = -ENOMEM;

	*types = (struct dat_targets){};
	if (count > UINT16_MAX)
		return error_set(error, -EFBIG,
				 "%s: more types of event than a trace.dat can number",
				 source->name);
	bodies = calloc(count + 1, sizeof(*bodies));
	types->types = calloc(count + 1, sizeof(*types->types));
	if (bodies && types->types) {
		types->count = count;
		find_bodies(bodies, source->formats ?: "", table);
		err = add_types(types, table, bodies, long_size);
	}
	free(bodies);
	if (err == -EBADMSG)
		return error_set(error, err, "%s: an event's format is not laid out as in tracefs",
				 source->name);
	return err ? error_no_memory(error) : 0;
}

void dat_targets_release(struct dat_targets *types)
{
	for (size_t i = 0; i < types->count; i++)
		free(types->types[i].format);
	free(types->types);
}
