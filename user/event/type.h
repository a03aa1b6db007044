/* SPDX-License-Identifier: GPL-2.0-only */
/* The types of a recording's events, worked out once from their formats. */
#ifndef EVENT_TYPE_H
#define EVENT_TYPE_H

#include "base/error.h"
#include "event/field.h"
#include "event/kind.h"

/* Where the values start in a probe's event. */
#define PROBE_FIRST_FETCH 32

/**
 * struct spelling - for one field; it points into the format
 * @label: the expression that the user typed, or else the field's name; untrusted bytes
 * @is_hex: whether it is a pointer, or of a type from x8 to x64
 * @is_bool: whether it is a bool
 * @names: for an enum, its names; or NULL
 */
struct spelling {
	struct bytes label;
	bool is_hex;
	bool is_bool;
	const struct tep_print_flag_sym *names;
};

const char *spelling_find_name(const struct spelling *spelling, const struct field *field,
			       uint64_t value);

/**
 * struct event_type - one type of event
 * @index: its place in the table, for those who keep something for each type
 * @kind: what it means
 * @system: its system; untrusted bytes
 * @name: its name, a C identifier
 * @format: what libtraceevent made of it; NULL for the losses that no record stands for
 * @size: the bytes up to the end of its last field
 * @is_printable: whether libtraceevent can be trusted with its print format, whatever the event
 * @has_time: whether its format has the time of the module's header; the kernel's do not
 * @has_dynamic: whether any of @fields points elsewhere in the event
 * @has_untyped_result: whether ROLE_RESULT is a register, of which the function may have set half
 * @user_function: for a probe in a program, its function's name, in untrusted bytes; or NULL
 * @tid: the common field that names the current task
 * @flags: the common field that gives the context
 * @roles: the fields that its kind knows
 * @fields: all its own fields, in order
 * @field_count: how many
 * @spellings: for a type with ROLE_FUNCTION, one for each of @fields
 * @labels: the first names that its print format gives to bits or values, or NULL
 */
struct event_type {
	size_t index;
	enum event_kind kind;
	const char *system;
	const char *name;
	struct tep_event *format;
	size_t size;
	bool is_printable;
	bool has_time;
	bool has_dynamic;
	bool has_untyped_result;
	const char *user_function;
	struct field tid;
	struct field flags;
	struct field roles[ROLES];
	struct field *fields;
	size_t field_count;
	struct spelling *spellings;
	struct labels *labels;
};

/**
 * struct type_table - all zero is an empty one
 * @types: the first is for losses that no record stands for
 * @count: how many
 * @by_id: for each of the 65536 IDs, an index in @types, or 0
 * @id: the common field that gives an event's ID
 */
struct type_table {
	struct event_type *types;
	size_t count;
	uint32_t *by_id;
	struct field id;
};

int type_table_init(struct type_table *table, struct tep_handle *tep, struct error *error);
void type_table_release(struct type_table *table);
const struct field *type_find_field(const struct event_type *type, const char *name);

static inline const struct event_type *type_table_find(const struct type_table *table, uint16_t id)
{
	return table->by_id[id] ? &table->types[table->by_id[id]] : NULL;
}

static inline bool type_has(const struct event_type *type, enum role role)
{
	return type->roles[role].name;
}

#endif
