// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "source/ktr/archive.h"

#define ZSTD_LEVEL 6

int ktr_archive_start(struct ktr_archive *archive)
{
	archive->zstd = ZSTD_createCCtx();
	archive->packer = ktr_packer_create();
	if (!archive->zstd || !archive->packer)
		return -ENOMEM;
	ZSTD_CCtx_setParameter(archive->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
	return ktr_output_start(&archive->output);
}

/* Each section ends a block of the frame, and so gets entropy tables of its own. */
static int append(struct ktr_archive *archive, struct ktr_chunk chunk, const void *data,
		  const size_t *ends, size_t count)
{
	struct ktr_entry entry = { archive->output.size, chunk };
	ZSTD_outBuffer out = { .size = ZSTD_compressBound(ends[count - 1]) + 64 * count };
	ZSTD_inBuffer in = { .src = data };
	int err = 0;

	out.dst = malloc(out.size);
	if (!out.dst)
		return -ENOMEM;
	ZSTD_CCtx_setPledgedSrcSize(archive->zstd, ends[count - 1]);
	for (size_t i = 0; !err && i < count; i++) {
		in.size = ends[i];
		if (ZSTD_compressStream2(archive->zstd, &out, &in,
					 i + 1 < count ? ZSTD_e_flush : ZSTD_e_end))
			err = -ENOMEM;
	}
	entry.chunk.flags |= KTR_ZSTD;
	err = err ?: ktr_output_append(&archive->output, &entry.chunk, out.dst, out.pos);
	free(out.dst);
	return err ?: ktr_buffer_append(&archive->index, &entry, sizeof(entry));
}

/* Writes a chunk that holds no events. */
int ktr_archive_add(struct ktr_archive *archive, struct ktr_chunk chunk,
		    const struct ktr_buffer *data)
{
	if (data->size > KTR_METADATA_MAX)
		return -E2BIG;
	return append(archive, chunk, data->data, &data->size, 1);
}

/* Writes the events that wait in a batch, if any do. */
int ktr_archive_flush(struct ktr_archive *archive, struct ktr_batch *batch)
{
	size_t ends[KTR_COLUMNS], size = sizeof(struct ktr_packed);
	struct ktr_chunk *chunk = &batch->chunk;
	const struct ktr_packed *packed;
	int err;

	if (!batch->records.count)
		return 0;
	packed = ktr_pack(archive->packer, batch->records.records, batch->records.count);
	for (int i = 0; i < KTR_COLUMNS; i++) {
		size += packed->sizes[i];
		ends[i] = size;
	}
	err = append(archive, *chunk, packed, ends, KTR_COLUMNS);
	chunk->before += chunk->events;
	chunk->events = 0;
	chunk->first = 0;
	batch->records.count = 0;
	return err;
}

/* Adds one event, of at most KTR_CHUNK_RECORDS records, to a batch. */
int ktr_archive_event(struct ktr_archive *archive, struct ktr_batch *batch,
		      const struct ktr_records *event)
{
	struct ktr_records *records = &batch->records;
	int err = records->count + event->count > batch->most ? ktr_archive_flush(archive, batch) :
								0;

	if (err)
		return err;
	if (array_reserve(records->records, records->count + event->count))
		return -ENOMEM;
	memcpy(records->records + records->count, event->records,
	       event->count * KTRACER_RECORD_SIZE);
	records->count += event->count;
	ktr_chunk_count(&batch->chunk, event->records);
	return 0;
}

/* Writes the index, unless it is more than a reader would accept, and the last chunk. */
int ktr_archive_end(struct ktr_archive *archive)
{
	uint64_t offset = archive->output.size;
	int err = ktr_archive_add(archive, (struct ktr_chunk){ .kind = KTR_INDEX },
				  &archive->index);

	if (err == -E2BIG)
		offset = 0;
	else if (err)
		return err;
	return ktr_output_append(&archive->output, &(struct ktr_chunk){ .kind = KTR_END }, &offset,
				 sizeof(offset));
}

void ktr_archive_release(struct ktr_archive *archive)
{
	free(archive->packer);
	ZSTD_freeCCtx(archive->zstd);
	free(archive->index.data);
}
