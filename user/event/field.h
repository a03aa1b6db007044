/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading an event's fields, from where libtraceevent once said that they lie. */
#ifndef EVENT_FIELD_H
#define EVENT_FIELD_H

#include <byteswap.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include <traceevent/event-parse.h>

/**
 * struct field - one field of a type of event; all zero is one that the type lacks
 * @name: a C identifier
 * @offset: where it lies in the event
 * @size: its bytes there
 * @width: the bytes of each number in it: 1, 2, 4 or 8
 * @is_signed: whether those have a sign
 * @is_swapped: whether their byte order is not this machine's
 * @is_address: whether they are pointers
 * @is_array: whether there may be more or less than one
 * @is_string: whether they are characters
 * @is_dynamic: whether the field only says where in the event its content is
 * @is_relative: whether it says so counting from its own end
 */
struct field {
	const char *name;
	uint16_t offset;
	uint16_t size;
	uint8_t width;
	bool is_signed;
	bool is_swapped;
	bool is_address;
	bool is_array;
	bool is_string;
	bool is_dynamic;
	bool is_relative;
};

/**
 * struct bytes - part of an event
 * @data: its start
 * @size: its length
 */
struct bytes {
	const char *data;
	size_t size;
};

int field_init(struct field *field, const struct tep_format_field *format);
bool field_locate(const struct field *field, const char *event, size_t size, struct bytes *content);

/* Reads one of the field's numbers at @at, extending its sign. A missing field reads as zero. */
static inline int64_t field_load(const struct field *field, const char *at)
{
	uint64_t quad;
	uint32_t word;
	uint16_t half;

	switch (field->width) {
	case 8:
		memcpy(&quad, at, sizeof(quad));
		return field->is_swapped ? bswap_64(quad) : quad;
	case 4:
		memcpy(&word, at, sizeof(word));
		word = field->is_swapped ? bswap_32(word) : word;
		return field->is_signed ? (int64_t)(int32_t)word : word;
	case 2:
		memcpy(&half, at, sizeof(half));
		half = field->is_swapped ? bswap_16(half) : half;
		return field->is_signed ? (int16_t)half : half;
	case 1:
		return field->is_signed ? (int8_t)*at : (uint8_t)*at;
	default:
		return 0;
	}
}

static inline int64_t field_number(const struct field *field, const char *event)
{
	return field_load(field, event + field->offset);
}

#endif
