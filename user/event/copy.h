/* SPDX-License-Identifier: GPL-2.0-only */
/* What the module copied from behind a syscall's pointers. An empty copy is one that is missing. */
#ifndef EVENT_COPY_H
#define EVENT_COPY_H

#include <stdlib.h>

#include "event/field.h"

/* A copy that outlives its event; all zero is an empty one. */
struct saved {
	char *data; /* its bytes, and a NUL after them */
	size_t size; /* how many, without that NUL */
};

/* Text that is whole ends with a NUL. */
static inline bool copy_is_cut(struct bytes copy)
{
	return copy.size && copy.data[copy.size - 1];
}

/* The first string of a copy. */
static inline struct bytes copy_text(struct bytes copy)
{
	return (struct bytes){ copy.data, strnlen(copy.data, copy.size) };
}

/* Takes the first string off a copy that is not empty. */
static inline struct bytes copy_take_text(struct bytes *copy)
{
	struct bytes text = copy_text(*copy);
	size_t step = text.size + (text.size < copy->size);

	copy->data += step;
	copy->size -= step;
	return text;
}

/* A little-endian member of a structure. What lies beyond the copy reads as zero. */
static inline uint64_t copy_number(struct bytes copy, size_t offset, size_t width)
{
	uint64_t value = 0;

	for (size_t i = 0; i < width && offset + i < copy.size; i++)
		value |= (uint64_t)(uint8_t)copy.data[offset + i] << 8 * i;
	return value;
}

static inline struct bytes saved_bytes(const struct saved *saved)
{
	return (struct bytes){ saved->data ?: "", saved->size };
}

static inline void saved_clear(struct saved *saved)
{
	if (saved->data)
		free(saved->data);
	*saved = (struct saved){};
}

/* For want of memory the copy is left missing. */
static inline void saved_set(struct saved *saved, struct bytes copy)
{
	saved_clear(saved);
	saved->data = copy.size ? malloc(copy.size + 1) : NULL;
	if (!saved->data)
		return;
	memcpy(saved->data, copy.data, copy.size);
	saved->data[copy.size] = '\0';
	saved->size = copy.size;
}

#endif
