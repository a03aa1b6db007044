// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include <ktracer/clock.h>
#include <ktracer/task.h>

#include "source/ktr/metadata.h"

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

static void sort_set(struct ktr_buffer *set, size_t element,
		     int (*compare)(const void *, const void *))
{
	size_t kept = 0;

	if (set->size)
		qsort(set->data, set->size / element, element, compare);
	for (size_t at = 0; at < set->size; at += element) {
		if (kept && !compare(set->data + kept - element, set->data + at))
			continue;
		memmove(set->data + kept, set->data + at, element);
		kept += element;
	}
	set->size = kept;
}

static int add_more(struct ktr_buffer *part, const void *data, size_t size)
{
	return part->size > KTR_METADATA_MAX ? -EFBIG : ktr_buffer_append(part, data, size);
}

/* Sorting only once a set has doubled keeps many small chunks from taking quadratic time. */
static int add_set(struct ktr_buffer *set, size_t *sorted, const struct ktr_buffer *more,
		   size_t element, int (*compare)(const void *, const void *))
{
	if (more->size % element)
		return -EBADMSG;
	if (ktr_buffer_append(set, more->data, more->size))
		return -ENOMEM;
	if (set->size <= 2 * *sorted)
		return 0;
	sort_set(set, element, compare);
	*sorted = set->size;
	return set->size > KTR_METADATA_MAX ? -EFBIG : 0;
}

static int add_status(struct ktr_buffer *status, const struct ktr_buffer *older)
{
	int err = status->size ? add_more(status, "\n", 1) : 0;

	return err ?: add_more(status, older->data, strlen(older->data));
}

/* While chunks are merged, @streams is indexed by CPU, and "reserved" marks those that exist. */
static struct ktr_stream *stream_of(struct ktr_buffer *streams, uint32_t cpu)
{
	static const struct ktr_stream absent;

	while (streams->size <= cpu * sizeof(absent))
		if (ktr_buffer_append(streams, &absent, sizeof(absent)))
			return NULL;
	((struct ktr_stream *)streams->data)[cpu].reserved = true;
	return (struct ktr_stream *)streams->data + cpu;
}

static int add_streams(struct ktr_buffer *streams, const struct ktr_buffer *more)
{
	const struct ktr_stream *stream = (const void *)more->data;
	struct ktr_stream *kept;

	if (more->size % sizeof(*stream))
		return -EBADMSG;
	for (size_t left = more->size / sizeof(*stream); left; left--, stream++) {
		if (stream->cpu >= KTR_CPUS_MAX)
			return -EBADMSG;
		kept = stream_of(streams, stream->cpu);
		if (!kept)
			return -ENOMEM;
		*kept = *stream;
		kept->reserved = true;
	}
	return 0;
}

/* Frames go by number, so none can be used that follows a missing chunk. */
static int add_frames(struct ktr_metadata *metadata, uint64_t before,
		      const struct ktr_buffer *payload)
{
	size_t strings = 0;

	if (before != metadata->frame_count)
		return -EBADMSG;
	for (size_t at = 0; at < payload->size; at++)
		strings += !payload->data[at];
	metadata->frame_count += strings / 3;
	return add_more(&metadata->parts[KTR_FRAMES], payload->data, payload->size);
}

static int add_chunk(struct ktr_metadata *metadata, const struct ktr_chunk *chunk,
		     const struct ktr_buffer *payload)
{
	const enum ktr_kind kind = chunk->kind;
	struct ktr_buffer *part = &metadata->parts[kind];

	if (kind == KTR_SYMBOLS && chunk->flags & KTR_REPLACES)
		part->size = 0;
	switch (kind) {
	case KTR_STATUS:
		return add_status(part, payload);
	case KTR_TASKS:
		return add_set(part, &metadata->sorted_tasks, payload, sizeof(struct ktracer_task),
			       compare_tasks);
	case KTR_CLOCK:
		return add_set(part, &metadata->sorted_points, payload,
			       sizeof(struct ktracer_clock_point), compare_points);
	case KTR_STREAMS:
		return add_streams(part, payload);
	case KTR_FRAMES:
		return add_frames(metadata, chunk->before, payload);
	case KTR_SYMBOLS:
	case KTR_NOTES:
		return add_more(part, payload->data, payload->size);
	default:
		part->size = 0;
		return ktr_buffer_append(part, payload->data, payload->size);
	}
}

static void gather_streams(struct ktr_buffer *part)
{
	struct ktr_stream *streams = (void *)part->data;
	size_t count = 0;

	for (uint32_t cpu = 0; cpu < part->size / sizeof(*streams); cpu++) {
		if (!streams[cpu].reserved)
			continue;
		streams[cpu].cpu = cpu;
		streams[cpu].reserved = 0;
		streams[count++] = streams[cpu];
	}
	part->size = count * sizeof(*streams);
}

static int load_chunk(struct ktr_metadata *metadata, struct ktr_file *file,
		      const struct ktr_entry *entry, struct error *error)
{
	int err = ktr_file_load(file, entry) ?: add_chunk(metadata, &entry->chunk, &file->plain);

	if (err == -ENOMEM)
		return error_no_memory(error);
	if (err == -EFBIG)
		return error_set(error, err, "%s: %s: over %u MiB of one kind, or %u MiB in all",
				 file->name, "more metadata than any recording has",
				 KTR_METADATA_MAX >> 20, KTR_EXPANDED_MAX >> 20);
	if (err)
		ktr_file_note_damage(file, entry->offset);
	return 0;
}

/**
 * ktr_metadata_load() - read every good chunk of metadata, and note the others as damage
 * @metadata: none yet; to be released even on failure
 * @file: the open file
 * @error: describes a failure
 *
 * Return: 0, -EFBIG or -ENOMEM.
 */
int ktr_metadata_load(struct ktr_metadata *metadata, struct ktr_file *file, struct error *error)
{
	struct ktr_buffer *streams = &metadata->parts[KTR_STREAMS];
	int err = 0;

	for (size_t i = 0; !err && i < file->count; i++) {
		const struct ktr_entry *entry = &file->entries[i];
		enum ktr_kind kind = entry->chunk.kind;

		if (ktr_holds_events(&entry->chunk) && !stream_of(streams, entry->chunk.cpu))
			return error_no_memory(error);
		if ((kind > KTR_STATUS && kind <= KTR_STREAMS) || kind == KTR_FRAMES ||
		    kind == KTR_NOTES)
			err = load_chunk(metadata, file, entry, error);
	}
	/* Lookups take the first line with a key, so the newer lines go in front. */
	for (size_t i = file->count; !err && i--;)
		if (file->entries[i].chunk.kind == KTR_STATUS)
			err = load_chunk(metadata, file, &file->entries[i], error);
	if (err)
		return err;
	if (metadata->parts[KTR_TASKS].size != metadata->sorted_tasks)
		sort_set(&metadata->parts[KTR_TASKS], sizeof(struct ktracer_task), compare_tasks);
	sort_set(&metadata->parts[KTR_CLOCK], sizeof(struct ktracer_clock_point), compare_points);
	gather_streams(streams);
	return 0;
}

void ktr_metadata_release(struct ktr_metadata *metadata)
{
	for (size_t i = 0; i < ARRAY_SIZE(metadata->parts); i++)
		free(metadata->parts[i].data);
}
