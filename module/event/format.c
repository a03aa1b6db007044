// SPDX-License-Identifier: GPL-2.0-only
/* The events of definitions.h as tracefs format text. */
#include <linux/kernel.h>

#include "event/format.h"
#include "event/types.h"

struct field {
	const char *declaration;
	u16 size;
	bool is_signed;
};

struct format {
	const char *system;
	const char *name;
	const struct field *fields;
	const char *print;
	u16 type;
};

/* clang-format off */
#define FIELD(type, name) { #type " " #name, sizeof(type), is_signed_type(type) },
#define ARRAY(type, name, count) { #type " " #name "[" #count "]", sizeof(type[count]) },
#define DYNAMIC(type, name) { "__data_loc " #type "[] " #name, sizeof(u32) },
#define LAYOUT(name, fields) static const struct field name##_fields[] = { fields {} };
#define EVENT_AS(type, system, name, layout, ...)
#include "event/definitions.h"

LAYOUT(common,
	FIELD(unsigned short, common_type)
	FIELD(unsigned char, common_flags)
	FIELD(unsigned char, common_preempt_count)
	FIELD(int, common_pid))
LAYOUT(time,
	FIELD(u64, common_time))
LAYOUT(lost,
	FIELD(u64, count)
	FIELD(u32, cause)
	FIELD(u32, uncounted)
	FIELD(unsigned long, func))
#undef EVENT_AS
#undef LAYOUT

#define LAYOUT(name, fields)
#define EVENT_AS(type, system, name, layout, ...) \
	{ #system, #name, layout##_fields, #__VA_ARGS__, KTRACER_TYPE_##type },
static const struct format formats[] = {
#include "event/definitions.h"
	{ "ktracer", "lost", lost_fields, "\"count=%llu cause=%u\", REC->count, REC->cause",
	  KTRACER_TYPE_LOST },
};

/* clang-format on */

/* The structures are packed, so each field starts where the last one ends. */
static unsigned int print_fields(struct seq_buf *out, const struct field *field,
				 unsigned int offset)
{
	for (; field->declaration; offset += field++->size)
		seq_buf_printf(out, "\tfield:%s;\toffset:%u;\tsize:%u;\tsigned:%d;\n",
			       field->declaration, offset, field->size, field->is_signed);
	return offset;
}

/**
 * ktracer_formats_print() - describe every event of the module's own
 * @out: where to
 *
 * Context: Any context.
 */
void ktracer_formats_print(struct seq_buf *out)
{
	const struct format *format;
	unsigned int offset;

	for (format = formats; format < formats + ARRAY_SIZE(formats); format++) {
		seq_buf_printf(out, "system: %s\nname: %s\nID: %u\nformat:\n", format->system,
			       format->name, format->type);
		offset = print_fields(out, common_fields, 0);
		seq_buf_printf(out, "%c", '\n');
		offset = print_fields(out, time_fields, offset);
		print_fields(out, format->fields, offset);
		seq_buf_printf(out, "\nprint fmt: %s\n", format->print);
	}
}
