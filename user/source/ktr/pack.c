// SPDX-License-Identifier: GPL-2.0-only
/* The packing half of source/ktr/codec.h. */
#include <stdlib.h>
#include <string.h>

#include "source/ktr/codec.h"

#define BUCKETS (2 * KTR_CHUNK_RECORDS)

struct definition {
	struct ktr_definition start;
	uint8_t changes[KTR_HEAD_RECORDS * KTR_RECORD_WORDS][2];
};

struct pattern {
	const uint8_t *definition;
	uint64_t expected;
};

/* Room to pack one chunk. */
struct ktr_packer {
	struct {
		/* The latest head in each slot. */
		uint32_t heads[KTR_SLOTS][KTR_HEAD_RECORDS * KTR_RECORD_WORDS];
		union ktracer_record previous; /* the first record of the previous event */
		uint16_t buckets[BUCKETS]; /* a hash table of the numbers of patterns, plus one */
		size_t pattern_count; /* the patterns so far */
	} state; /* what starts afresh with each chunk */
	struct pattern patterns[KTR_CHUNK_RECORDS]; /* by number */
	uint8_t *ends[KTR_COLUMNS]; /* where each column goes on */
	uint8_t columns[KTR_COLUMNS][KTR_PACKED_MAX]; /* their bytes */
	struct ktr_packed packed;
	uint8_t body[KTR_PACKED_MAX]; /* its columns */
};

/* The caller frees it. */
struct ktr_packer *ktr_packer_create(void)
{
	return malloc(sizeof(struct ktr_packer));
}

static void put_number(struct ktr_packer *packer, enum ktr_column column, uint64_t value)
{
	uint8_t *end = packer->ends[column];

	for (; value >= 0x80; value >>= 7)
		*end++ = value | 0x80;
	*end++ = value;
	packer->ends[column] = end;
}

static void put_bytes(struct ktr_packer *packer, enum ktr_column column, const void *bytes,
		      size_t size)
{
	packer->ends[column] = mempcpy(packer->ends[column], bytes, size);
}

static uint64_t zigzag(int64_t value)
{
	return (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
}

static uint32_t mix(uint32_t hash, uint32_t value)
{
	hash = (hash ^ value) * 0x9e3779b1U;
	return hash ^ hash >> 15;
}

/* An event is most like the last of its type, and a syscall's entry like the last of its number. */
static uint8_t choose_slot(const union ktracer_record *event, size_t length)
{
	uint32_t hash = mix(0, event->header.type);

	return length < KTR_HEAD_RECORDS ? hash : mix(hash, event->payload[0]);
}

static uint8_t choose_origin(const ktr_word *words, size_t word, const ktr_word *previous)
{
	if (word != KTR_WORD_TID && words[word] == words[KTR_WORD_TID])
		return KTR_FROM_TID;
	if (word < KTR_RECORD_WORDS && words[word])
		for (uint8_t from = KTR_WORD_PAYLOAD; from < KTR_RECORD_WORDS; from++)
			if (words[word] == previous[from])
				return from;
	return KTR_FROM_DELTA;
}

static void add_change(struct ktr_packer *packer, struct definition *definition,
		       const ktr_word *words, size_t word, uint32_t old)
{
	uint8_t origin = choose_origin(words, word, (const ktr_word *)&packer->state.previous);
	uint8_t *change = definition->changes[definition->start.changes++];

	change[0] = word;
	change[1] = origin;
	if (origin == KTR_FROM_DELTA)
		put_number(packer, KTR_COLUMN_DELTAS, zigzag((int32_t)(words[word] - old)));
}

static struct pattern *put_pattern(struct ktr_packer *packer, const struct definition *definition)
{
	size_t size = sizeof(definition->start) + 2 * (size_t)definition->start.changes;
	uint32_t hash = mix(mix(0, definition->start.first_word),
			    definition->start.length << 8 | definition->start.slot);
	uint16_t *bucket;

	for (size_t i = 0; i < definition->start.changes; i++)
		hash = mix(hash, definition->changes[i][0] << 8 | definition->changes[i][1]);
	for (;; hash++) {
		bucket = &packer->state.buckets[hash % BUCKETS];
		if (!*bucket || !memcmp(packer->patterns[*bucket - 1].definition, definition, size))
			break;
	}
	if (!*bucket) {
		packer->patterns[packer->state.pattern_count++] =
			(struct pattern){ .definition = packer->ends[KTR_COLUMN_DEFINITIONS] };
		*bucket = packer->state.pattern_count;
		put_bytes(packer, KTR_COLUMN_DEFINITIONS, definition, size);
	}
	put_number(packer, KTR_COLUMN_PATTERNS, *bucket - 1);
	return &packer->patterns[*bucket - 1];
}

static void put_time(struct ktr_packer *packer, struct pattern *pattern, uint64_t interval)
{
	uint64_t miss = zigzag(interval - pattern->expected);

	*packer->ends[KTR_COLUMN_TIME_LOW]++ = miss;
	put_number(packer, KTR_COLUMN_TIME_HIGH, miss >> 8);
	pattern->expected = ktr_expect(pattern->expected, interval);
}

static void put_event(struct ktr_packer *packer, const union ktracer_record *event, size_t length)
{
	const struct ktracer_header *previous = &packer->state.previous.header;
	const ktr_word *words = (const ktr_word *)event;
	size_t head = ktr_head_length(length);
	struct definition definition;
	uint32_t *old;

	definition.start = (struct ktr_definition){ words[0], length, choose_slot(event, length),
						    0 };
	old = packer->state.heads[definition.start.slot];
	if (event->header.tid != previous->tid)
		add_change(packer, &definition, words, KTR_WORD_TID, previous->tid);
	for (size_t word = KTR_WORD_PAYLOAD; word < head * KTR_RECORD_WORDS; word++)
		if (words[word] != old[word])
			add_change(packer, &definition, words, word, old[word]);
	put_time(packer, put_pattern(packer, &definition), event->header.time - previous->time);
	put_bytes(packer, KTR_COLUMN_TAILS, event + head, (length - head) * sizeof(*event));
	memcpy(old, event, head * sizeof(*event));
	packer->state.previous = *event;
}

/**
 * ktr_pack() - turn records into columns
 * @packer: holds the result until the next call
 * @records: the records
 * @count: how many; at most KTR_CHUNK_RECORDS
 *
 * Return: the start of the payload.
 */
const struct ktr_packed *ktr_pack(struct ktr_packer *packer, const union ktracer_record *records,
				  size_t count)
{
	uint8_t *end = packer->body;

	memset(&packer->state, 0, sizeof(packer->state));
	for (int i = 0; i < KTR_COLUMNS; i++)
		packer->ends[i] = packer->columns[i];
	for (size_t at = 0, length; at < count; at += length) {
		length = ktr_event_length(records + at, count - at);
		put_event(packer, records + at, length);
	}
	packer->packed.records = count;
	for (int i = 0; i < KTR_COLUMNS; i++) {
		packer->packed.sizes[i] = packer->ends[i] - packer->columns[i];
		end = mempcpy(end, packer->columns[i], packer->packed.sizes[i]);
	}
	return &packer->packed;
}
