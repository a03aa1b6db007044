// SPDX-License-Identifier: GPL-2.0-only
/* The unpacking half of source/ktr/codec.h. */
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/compiler.h"
#include "source/ktr/codec.h"

struct column {
	const uint8_t *at;
	const uint8_t *end;
};

struct pattern {
	struct ktr_definition definition;
	const uint8_t *changes;
	uint64_t expected;
};

/* Room to unpack one chunk. */
struct ktr_unpacker {
	union ktracer_record heads[KTR_SLOTS][KTR_HEAD_RECORDS]; /* the latest head in each slot */
	struct column columns[KTR_COLUMNS]; /* what is left of each */
	bool is_bad; /* whether one has ended too soon */
	size_t pattern_count; /* the patterns so far */
	struct pattern patterns[KTR_CHUNK_RECORDS]; /* by number */
};

/* The caller frees it. */
struct ktr_unpacker *ktr_unpacker_create(void)
{
	return malloc(sizeof(struct ktr_unpacker));
}

static inline uint64_t take_number(struct ktr_unpacker *unpacker, enum ktr_column which)
{
	struct column *column = &unpacker->columns[which];
	uint64_t value = 0;

	for (int shift = 0; shift < 64 && column->at < column->end; shift += 7) {
		uint8_t byte = *column->at++;

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	unpacker->is_bad = true;
	return 0;
}

static const uint8_t *take_bytes(struct ktr_unpacker *unpacker, enum ktr_column which, size_t size)
{
	struct column *column = &unpacker->columns[which];

	if (size > (size_t)(column->end - column->at))
		return NULL;
	column->at += size;
	return column->at - size;
}

static uint64_t unzigzag(uint64_t value)
{
	return value >> 1 ^ -(value & 1);
}

static struct pattern *define_pattern(struct ktr_unpacker *unpacker)
{
	struct pattern *pattern = &unpacker->patterns[unpacker->pattern_count++];
	struct ktr_definition *definition = &pattern->definition;
	const uint8_t *bytes = take_bytes(unpacker, KTR_COLUMN_DEFINITIONS, sizeof(*definition));

	if (!bytes)
		return NULL;
	memcpy(definition, bytes, sizeof(*definition));
	bytes = take_bytes(unpacker, KTR_COLUMN_DEFINITIONS, 2 * (size_t)definition->changes);
	if (!bytes || !definition->length)
		return NULL;
	for (size_t i = 0; i < definition->changes; i++)
		if (bytes[2 * i] >= ktr_head_length(definition->length) * KTR_RECORD_WORDS ||
		    bytes[2 * i + 1] > KTR_FROM_DELTA)
			return NULL;
	pattern->changes = bytes;
	pattern->expected = 0;
	return pattern;
}

static struct pattern *take_pattern(struct ktr_unpacker *unpacker)
{
	uint64_t number = take_number(unpacker, KTR_COLUMN_PATTERNS);

	if (number < unpacker->pattern_count)
		return &unpacker->patterns[number];
	return number == unpacker->pattern_count ? define_pattern(unpacker) : NULL;
}

static void apply_changes(struct ktr_unpacker *unpacker, const struct pattern *pattern,
			  ktr_word *words, const ktr_word *previous)
{
	const uint8_t *change = pattern->changes;

	words[0] = pattern->definition.first_word;
	words[KTR_WORD_TID] = previous[KTR_WORD_TID];
	for (int left = pattern->definition.changes; left; left--, change += 2) {
		if (change[1] == KTR_FROM_DELTA)
			words[change[0]] += unzigzag(take_number(unpacker, KTR_COLUMN_DELTAS));
		else if (change[1] == KTR_FROM_TID)
			words[change[0]] = words[KTR_WORD_TID];
		else
			words[change[0]] = previous[change[1]];
	}
}

static bool take_event(struct ktr_unpacker *unpacker, struct pattern *pattern,
		       union ktracer_record *event, const union ktracer_record *previous)
{
	union ktracer_record *head = unpacker->heads[pattern->definition.slot];
	const uint8_t *bytes = take_bytes(unpacker, KTR_COLUMN_TIME_LOW, 1);
	size_t length = pattern->definition.length, size;
	uint64_t interval;

	if (!bytes)
		return false;
	interval = pattern->expected +
		   unzigzag(take_number(unpacker, KTR_COLUMN_TIME_HIGH) << 8 | *bytes);
	pattern->expected = ktr_expect(pattern->expected, interval);
	apply_changes(unpacker, pattern, (ktr_word *)head, (const ktr_word *)previous);
	head->header.time = previous->header.time + interval;
	for (size_t i = 0; i < ktr_head_length(length); i++)
		event[i] = head[i];
	if (length <= KTR_HEAD_RECORDS)
		return true;
	size = (length - KTR_HEAD_RECORDS) * sizeof(*event);
	bytes = take_bytes(unpacker, KTR_COLUMN_TAILS, size);
	if (bytes)
		memcpy(event + KTR_HEAD_RECORDS, bytes, size);
	return bytes;
}

static size_t find_columns(struct ktr_unpacker *unpacker, const uint8_t *data, size_t size)
{
	struct ktr_packed packed;
	size_t at = sizeof(packed);

	if (size < at)
		return 0;
	memcpy(&packed, data, at);
	for (int i = 0; i < KTR_COLUMNS; at += packed.sizes[i++]) {
		if (packed.sizes[i] > size - at)
			return 0;
		unpacker->columns[i] = (struct column){ data + at, data + at + packed.sizes[i] };
	}
	return packed.records <= KTR_CHUNK_RECORDS ? packed.records : 0;
}

/**
 * ktr_unpack() - turn columns back into records
 * @unpacker: room for the work
 * @data: an untrusted payload
 * @size: its bytes
 * @result: receives at least one record; its array is reallocated
 *
 * Return: 0, -EBADMSG or -ENOMEM.
 */
int ktr_unpack(struct ktr_unpacker *unpacker, const void *data, size_t size,
	       struct ktr_records *result)
{
	static const union ktracer_record none;
	const union ktracer_record *previous = &none;
	size_t count = find_columns(unpacker, data, size);
	union ktracer_record *records;

	if (!count)
		return -EBADMSG;
	if (array_reserve(result->records, count))
		return -ENOMEM;
	records = result->records;
	result->count = count;
	memset(unpacker->heads, 0, sizeof(unpacker->heads));
	unpacker->pattern_count = 0;
	unpacker->is_bad = false;
	for (size_t at = 0; at < count;) {
		struct pattern *pattern = take_pattern(unpacker);

		if (unlikely(!pattern || pattern->definition.length > count - at ||
			     !take_event(unpacker, pattern, records + at, previous)))
			return -EBADMSG;
		previous = records + at;
		at += pattern->definition.length;
	}
	return unpacker->is_bad ? -EBADMSG : 0;
}
