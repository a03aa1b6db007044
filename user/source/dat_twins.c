// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include <ktracer/record.h>

#include "source/dat_twins.h"

/* A virtual CPU can be stopped for long between the two. */
#define APART_MAX_NS 100000000
#define FLAGS_OFFSET 2
#define TID_OFFSET 4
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
	/* Only the raw event has the registers that a call does not use. */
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
	const uint64_t key = key_of(type, block), origin = 1ULL << (2 * buffer + type->is_one_call);
	size_t oldest = (twins->latest + 1) % DAT_TWINS_KEPT;

	for (size_t age = 0; age < DAT_TWINS_KEPT; age++) {
		size_t i = (twins->latest + DAT_TWINS_KEPT - age) % DAT_TWINS_KEPT;

		if (twins->recent[i].key != key)
			continue;
		if (twins->recent[i].origins & origin ||
		    block->time - twins->recent[i].time > APART_MAX_NS)
			break;
		twins->recent[i].origins |= origin;
		return true;
	}
	twins->latest = oldest;
	twins->recent[oldest].key = key;
	twins->recent[oldest].origins = origin;
	twins->recent[oldest].time = block->time;
	return false;
}

/* After a loss, the twins of all but the newest may be among the missing. */
void dat_twins_forget(struct dat_twins *twins)
{
	for (size_t i = 0; i < DAT_TWINS_KEPT; i++)
		if (i != twins->latest)
			twins->recent[i].origins = UINT64_MAX;
}
