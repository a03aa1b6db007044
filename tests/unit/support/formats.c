// SPDX-License-Identifier: GPL-2.0-only
/* The formats of synthetic recordings, from the definitions that the module is built from. */
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/types.h>

#include <ktracer/record.h>

#include "base/compiler.h"
#include "recording.h"

#define u32 uint32_t
#define u64 uint64_t
#define s64 int64_t

struct declaration {
	const char *type;
	const char *name;
	size_t size;
};

/* A layout has only @layout and @fields, and an event has all but @fields. */
struct definition {
	const char *layout;
	const struct declaration *fields;
	const char *system;
	const char *name;
	const char *print;
};

/* clang-format off */
#define KTRACER_IRQ_VECTORS(each) each(local_timer)
#define FIELD(type, name) { #type, #name, sizeof(type) },
#define ARRAY(type, name, count) { #type, #name "[" #count "]", sizeof(type) * (count) },
#define DYNAMIC(type, name) { "__data_loc " #type "[]", #name, sizeof(u32) },
#define LAYOUT(name, ...) { #name, (const struct declaration[]){ __VA_ARGS__ {} }, 0, 0, 0 },
#define EVENT_AS(type, system, name, layout, ...) { #layout, NULL, #system, #name, #__VA_ARGS__ },

static const struct definition definitions[] = {
	EVENT_AS(lost, ktracer, lost, lost, "count=%llu", REC->count)
	LAYOUT(lost,
	       FIELD(u64, count)
	       FIELD(u32, cause)
	       FIELD(u32, reserved)
	       FIELD(unsigned long, func))
	LAYOUT(common,
	       FIELD(unsigned short, common_type)
	       FIELD(unsigned char, common_flags)
	       FIELD(unsigned char, common_preempt_count)
	       FIELD(int, common_pid))
	LAYOUT(time,
	       FIELD(u64, common_time))
#include "../../../module/event/definitions.h"
};

/* clang-format on */

static size_t write_fields(FILE *file, const char *layout, size_t offset)
{
	const struct definition *row = definitions;

	while (!row->fields || strcmp(row->layout, layout) != 0)
		row++;
	for (const struct declaration *field = row->fields; field->name; offset += field++->size) {
		bool is_signed = field->type[0] != 'u' && !strpbrk(field->type, "*[");

		fprintf(file, "\tfield:%s %s;\toffset:%zu;\tsize:%zu;\tsigned:%d;\n", field->type,
			field->name, offset, field->size, is_signed);
	}
	return offset;
}

/**
 * recording_write_formats() - write the module's formats, with IDs below 1000 but for "lost"
 * @file: where to
 */
void recording_write_formats(FILE *file)
{
	for (size_t i = 0; i < ARRAY_SIZE(definitions); i++) {
		const struct definition *event = &definitions[i];
		size_t offset;

		if (event->fields)
			continue;
		fprintf(file, "system: %s\nname: %s\nID: %zu\nformat:\n", event->system,
			event->name, i ? 100 + i : KTRACER_TYPE_LOST);
		offset = write_fields(file, "common", 0);
		fputc('\n', file);
		write_fields(file, event->layout, write_fields(file, "time", offset));
		fprintf(file, "\nprint fmt: %s\n", event->print);
	}
}
