/* SPDX-License-Identifier: GPL-2.0-only */
/* The type numbers and the structures of the events in definitions.h. */
#ifndef KTRACER_EVENT_TYPES_H
#define KTRACER_EVENT_TYPES_H

#include <linux/types.h>
#include <ktracer/record.h>

#include "compat/arch.h"

/* clang-format off */
#define LAYOUT(name, fields)
#define EVENT_AS(type, system, name, layout, ...) KTRACER_TYPE_##type,
enum ktracer_type {
	KTRACER_TYPE_NONE,
#include "event/definitions.h"
	KTRACER_TYPES
};

#undef EVENT_AS
#undef LAYOUT

#define FIELD(type, name) type name;
#define ARRAY(type, name, count) type name[count];
#define DYNAMIC(type, name) u32 name;
#define LAYOUT(name, fields)			\
	struct ktracer_##name##_event {		\
		struct ktracer_header header;	\
		fields				\
	} __packed __aligned(4);
#define EVENT_AS(type, system, name, layout, ...)
#include "event/definitions.h"
#undef EVENT_AS
#undef LAYOUT
#undef DYNAMIC
#undef ARRAY
#undef FIELD
/* clang-format on */

/* The value of a DYNAMIC field whose @size bytes lie at @offset in the joined event. */
static inline u32 ktracer_data_loc(size_t offset, size_t size)
{
	return size << 16 | offset;
}

#endif
