// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include <ktracer/record.h>

#include "source/dat/twins.h"

/* A virtual CPU can be stopped for long between the two. */
#define APART_MAX_NS 100000000
#define FLAGS_OFFSET 2
#define TID_OFFSET 4
#define ARGUMENTS_OFFSET 16
#define CONTEXT_FLAGS (KTRACER_FLAG_HARDIRQ | KTRACER_FLAG_SOFTIRQ | KTRACER_FLAG_NMI)

/* FNV-1a. */
static uint64_t mix(uint64_t hash, const void *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3;
	return hash;
}

/* The kernel clears neither the holes between fields nor what follows the end of a string. */
static uint64_t mix_field(uint64_t hash, const struct tep_format_field *field,
			  const struct block *block)
{
	size_t offset = field->offset, size = (size_t)field->size ?: block->size;
	const char *event = block->data;

	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		uint32_t location = dat_field_number(field, event, block->size);

		offset = field->flags & TEP_FIELD_IS_RELATIVE ? offset + size : 0;
		offset += location & 0xffff;
		size = location >> 16;
	}
	if (offset >= block->size)
		return hash;
	size = MIN(size, block->size - offset);
	if (field->flags & TEP_FIELD_IS_STRING || (!field->size && strstr(field->type, "char")))
		size = strnlen(event + offset, size);
	return mix(hash, event + offset, size);
}

static uint64_t key_of(const struct dat_type *type, const struct block *block)
{
	const char *event = block->data;
	const uint8_t context = event[FLAGS_OFFSET] & CONTEXT_FLAGS;
	uint64_t hash = mix(0xcbf29ce484222325, event, sizeof(uint16_t));

	hash = mix(mix(hash, &context, 1), event + TID_OFFSET, sizeof(int32_t));
	if (type->layout == DAT_SYS_ENTER && type->format)
		return mix(hash, event + DAT_COMMON_SIZE, sizeof(int32_t));
	/* Each buffer has its own times for a return. */
	if (type->layout == DAT_GRAPH_EXIT && type->format)
		return mix(hash, event + DAT_COMMON_SIZE, sizeof(uint64_t));
	if (type->layout || !type->format)
		return mix(hash, event + DAT_COMMON_SIZE, block->size - DAT_COMMON_SIZE);
	for (const struct tep_format_field *field = type->format->format.fields; field;
	     field = field->next)
		hash = mix_field(hash, field, block);
	return hash;
}

/* A mark is written to one buffer, and all those that end a thread's spans are alike. */
static bool is_mark(const struct dat_type *type)
{
	return type->format && !strcmp(type->format->name, "print") &&
	       !strcmp(type->format->system, "ftrace");
}

static bool are_alike(const struct dat_twin *one, const struct dat_twin *other)
{
	return one->key == other->key && !memcmp(one->arguments, other->arguments,
						 MIN(one->arguments_size, other->arguments_size));
}

/**
 * dat_twins_repeats() - take note of a CPU's next event
 * @twins: that CPU's
 * @type: the type that the event has in the file
 * @buffer: where it is from
 * @block: the event, as dat_rewrite() gives it
 *
 * Return: whether it only repeats an earlier one.
 */
bool dat_twins_repeats(struct dat_twins *twins, const struct dat_type *type, uint32_t buffer,
		       const struct block *block)
{
	struct dat_twin event = {
		.key = key_of(type, block),
		.origins = 1ULL << (2 * buffer + type->is_one_call),
		.time = block->time,
	};

	if (is_mark(type))
		return false;
	if (type->layout == DAT_SYS_ENTER && type->format) {
		event.arguments_size = MIN(block->size - ARGUMENTS_OFFSET, sizeof(event.arguments));
		memcpy(event.arguments, (const char *)block->data + ARGUMENTS_OFFSET,
		       event.arguments_size);
	}
	for (size_t age = 0; age < DAT_TWINS_KEPT; age++) {
		size_t i = (twins->latest + DAT_TWINS_KEPT - age) % DAT_TWINS_KEPT;
		struct dat_twin *earlier = &twins->recent[i];

		if (!are_alike(earlier, &event))
			continue;
		if (!(earlier->origins & event.origins)) {
			if (event.time - earlier->time > APART_MAX_NS)
				break;
			earlier->origins |= event.origins;
			return true;
		}
		/* Of events with one time, all those of a buffer come before the next buffer's. */
		if (earlier->time != event.time)
			break;
	}
	twins->latest = (twins->latest + 1) % DAT_TWINS_KEPT;
	twins->recent[twins->latest] = event;
	return false;
}

/* After a loss, the twins of all but the newest may be among the missing. */
void dat_twins_forget(struct dat_twins *twins)
{
	for (size_t i = 0; i < DAT_TWINS_KEPT; i++)
		if (i != twins->latest)
			twins->recent[i].origins = UINT64_MAX;
}
