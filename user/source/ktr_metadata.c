// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include <ktracer/clock.h>
#include <ktracer/task.h>

#include "source/ktr_metadata.h"

static int compare_points(const void *left, const void *right)
{
	const struct ktracer_clock_point *a = left, *b = right;

	return (a->cycles > b->cycles) - (a->cycles < b->cycles);
}

static int compare_tasks(const void *left, const void *right)
{
	const struct ktracer_task *a = left, *b = right;

	if (a->tid != b->tid)
		return a->tid < b->tid ? -1 : 1;
	return memcmp(a, b, sizeof(*a));
}

static int add_set(struct ktr_buffer *set, const struct ktr_buffer *more, size_t element,
		   int (*compare)(const void *, const void *))
{
	size_t kept = 0;

	if (more->size % element || set->size > KTR_METADATA_MAX)
		return -EBADMSG;
	if (ktr_buffer_append(set, more->data, more->size))
		return -ENOMEM;
	qsort(set->data, set->size / element, element, compare);
	for (size_t at = 0; at < set->size; at += element) {
		if (kept && !compare(set->data + kept - element, set->data + at))
			continue;
		memmove(set->data + kept, set->data + at, element);
		kept += element;
	}
	set->size = kept;
	return 0;
}

/* Lookups take the first line with a key, so the newer lines go in front. */
static int add_status(struct ktr_buffer *status, const struct ktr_buffer *newer)
{
	struct ktr_buffer both = {};

	if (status->size > KTR_METADATA_MAX)
		return -EBADMSG;
	if (ktr_buffer_append(&both, newer->data, strlen(newer->data)) ||
	    (status->size && ktr_buffer_append(&both, "\n", 1)) ||
	    ktr_buffer_append(&both, status->data, status->size)) {
		free(both.data);
		return -ENOMEM;
	}
	free(status->data);
	*status = both;
	return 0;
}

/* While chunks are merged, @streams is indexed by CPU, and "reserved" marks those that exist. */
static int add_streams(struct ktr_stream *streams, const struct ktr_buffer *more)
{
	const struct ktr_stream *stream = (const void *)more->data;

	if (more->size % sizeof(*stream))
		return -EBADMSG;
	for (size_t left = more->size / sizeof(*stream); left; left--, stream++) {
		if (stream->cpu >= KTR_CPUS_MAX)
			return -EBADMSG;
		streams[stream->cpu] = *stream;
		streams[stream->cpu].reserved = true;
	}
	return 0;
}

static int add_chunk(struct ktr_buffer *part, enum ktr_kind kind, const struct ktr_buffer *payload)
{
	switch (kind) {
	case KTR_STATUS:
		return add_status(part, payload);
	case KTR_TASKS:
		return add_set(part, payload, sizeof(struct ktracer_task), compare_tasks);
	case KTR_CLOCK:
		return add_set(part, payload, sizeof(struct ktracer_clock_point), compare_points);
	case KTR_STREAMS:
		return add_streams((void *)part->data, payload);
	case KTR_SYMBOLS:
	case KTR_NOTES:
		if (part->size > KTR_METADATA_MAX)
			return -EBADMSG;
		return ktr_buffer_append(part, payload->data, payload->size);
	default:
		part->size = 0;
		return ktr_buffer_append(part, payload->data, payload->size);
	}
}

static size_t gather_streams(struct ktr_stream *streams)
{
	size_t count = 0;

	for (uint32_t cpu = 0; cpu < KTR_CPUS_MAX; cpu++) {
		if (!streams[cpu].reserved)
			continue;
		streams[cpu].cpu = cpu;
		streams[cpu].reserved = 0;
		streams[count++] = streams[cpu];
	}
	return count;
}

/**
 * ktr_metadata_load() - read every good chunk of metadata, and note the others as damage
 * @metadata: none yet; to be released even on failure
 * @file: the open file
 * @error: describes a failure
 *
 * Return: 0 or -ENOMEM.
 */
int ktr_metadata_load(struct ktr_metadata *metadata, struct ktr_file *file, struct error *error)
{
	struct ktr_stream *streams = calloc(KTR_CPUS_MAX, sizeof(*streams));

	if (!streams)
		return error_no_memory(error);
	metadata->parts[KTR_STREAMS].data = (char *)streams;
	for (size_t i = 0; i < file->count; i++) {
		const struct ktr_entry *entry = &file->entries[i];
		enum ktr_kind kind = entry->chunk.kind;
		int err;

		if (ktr_holds_events(&entry->chunk))
			streams[entry->chunk.cpu].reserved = true;
		if (kind < KTR_STATUS ||
		    (kind > KTR_STREAMS && kind != KTR_FRAMES && kind != KTR_NOTES))
			continue;
		err = ktr_file_load(file, entry);
		err = err ?: add_chunk(&metadata->parts[kind], kind, &file->plain);
		if (err == -ENOMEM)
			return error_no_memory(error);
		if (err)
			ktr_file_note_damage(file, entry->offset);
	}
	metadata->parts[KTR_STREAMS].size = gather_streams(streams) * sizeof(*streams);
	return 0;
}

void ktr_metadata_release(struct ktr_metadata *metadata)
{
	for (size_t i = 0; i < ARRAY_SIZE(metadata->parts); i++)
		free(metadata->parts[i].data);
}
