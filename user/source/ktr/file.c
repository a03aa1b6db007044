// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "source/ktr/file.h"
#include "source/ktr/layout.h"

#define SEARCH_SIZE 16384

static int resize(struct ktr_buffer *buffer, size_t size)
{
	if (array_reserve(buffer->data, size + 1))
		return -ENOMEM;
	buffer->data[size] = '\0';
	buffer->size = size;
	return 0;
}

int ktr_buffer_append(struct ktr_buffer *buffer, const void *data, size_t size)
{
	int err = resize(buffer, buffer->size + size);

	if (!err && size)
		memcpy(buffer->data + buffer->size - size, data, size);
	return err;
}

/* A part that the disk cannot give is as damaged as one that it gives wrongly. */
static bool read_at(const struct ktr_file *file, uint64_t offset, void *data, size_t size)
{
	return pread(file->fd, data, size, offset) == (ssize_t)size;
}

static int check_header(struct ktr_file *file, struct error *error)
{
	struct ktr_header header;

	if (file->size < sizeof(header))
		return error_set(error, -EBADMSG, "%s: cut short inside its header", file->name);
	if (!read_at(file, 0, &header, sizeof(header)))
		return error_set(error, -EIO, "%s: %m", file->name);
	if (header.checksum != ktr_header_checksum(&header))
		return error_set(error, -EBADMSG, "%s: its header is damaged", file->name);
	if (header.version > KTR_VERSION || header.abi > KTRACER_ABI)
		return error_set(error, -EPROTONOSUPPORT,
				 "%s: too new (format %u, ABI %u); upgrade ktracer", file->name,
				 header.version, header.abi);
	file->nonce = header.nonce;
	return 0;
}

static bool is_valid(const struct ktr_file *file, const struct ktr_chunk *chunk)
{
	return chunk->magic == KTR_CHUNK_MAGIC && chunk->cpu < KTR_CPUS_MAX &&
	       chunk->checksum == ktr_chunk_checksum(chunk, file->nonce);
}

static bool read_entry(const struct ktr_file *file, uint64_t offset, struct ktr_entry *entry)
{
	entry->offset = offset;
	return read_at(file, offset, &entry->chunk, sizeof(entry->chunk)) &&
	       is_valid(file, &entry->chunk);
}

static uint64_t end_of(const struct ktr_entry *entry)
{
	return entry->offset + sizeof(entry->chunk) + entry->chunk.size;
}

static int decompress(struct ktr_file *file, size_t limit)
{
	unsigned long long size = ZSTD_getFrameContentSize(file->stored.data, file->stored.size);

	if (size > limit)
		return -EBADMSG;
	/* Events are streamed, but all of the rest is read before the first result. */
	if (limit == KTR_METADATA_MAX)
		file->expanded += size;
	if (limit == KTR_METADATA_MAX && file->expanded > KTR_EXPANDED_MAX)
		return -EFBIG;
	if (resize(&file->plain, size))
		return -ENOMEM;
	if (ZSTD_decompressDCtx(file->zstd, file->plain.data, size, file->stored.data,
				file->stored.size) != size)
		return -EBADMSG;
	return 0;
}

static size_t limit_of(const struct ktr_chunk *chunk)
{
	if (chunk->kind == KTR_RECORDS)
		return KTR_RECORDS_MAX;
	if (chunk->kind == KTR_PACKED || chunk->kind == KTR_LANDMARKS)
		return KTR_PACKED_MAX;
	return KTR_METADATA_MAX;
}

/**
 * ktr_file_load() - read, check and decompress a chunk
 * @file: receives the payload in @file->plain
 * @entry: the chunk
 *
 * Return: 0, -EBADMSG, -ENOMEM, or -EFBIG beyond KTR_EXPANDED_MAX.
 */
int ktr_file_load(struct ktr_file *file, const struct ktr_entry *entry)
{
	const struct ktr_chunk *chunk = &entry->chunk;
	struct ktr_buffer *buffer = chunk->flags & KTR_ZSTD ? &file->stored : &file->plain;
	struct ktr_entry found;

	if (chunk->size > limit_of(chunk) || chunk->flags & ~(KTR_ZSTD | KTR_REPLACES) ||
	    !read_entry(file, entry->offset, &found) || memcmp(&found, entry, sizeof(found)) != 0)
		return -EBADMSG;
	if (resize(buffer, chunk->size))
		return -ENOMEM;
	if (!read_at(file, entry->offset + sizeof(*chunk), buffer->data, buffer->size) ||
	    crc32c(0, buffer->data, buffer->size) != chunk->payload_checksum)
		return -EBADMSG;
	return chunk->flags & KTR_ZSTD ? decompress(file, limit_of(chunk)) : 0;
}

/* Like ktr_file_load(), for a chunk of events. The array in @result is replaced. */
int ktr_file_load_records(struct ktr_file *file, const struct ktr_entry *entry,
			  struct ktr_records *result)
{
	struct ktr_buffer *plain = &file->plain;
	int err = ktr_file_load(file, entry);

	if (err)
		return err;
	if (entry->chunk.kind != KTR_RECORDS)
		return ktr_unpack(file->unpacker, plain->data, plain->size, result);
	if (!plain->size || plain->size % KTRACER_RECORD_SIZE)
		return -EBADMSG;
	free(result->records);
	*result = (struct ktr_records){ (void *)plain->data, plain->size / KTRACER_RECORD_SIZE };
	*plain = (struct ktr_buffer){};
	return 0;
}

/* The chunk in which a file is cut is not damaged besides. */
void ktr_file_note_damage(struct ktr_file *file, uint64_t offset)
{
	const struct ktr_entry *last = file->count ? &file->entries[file->count - 1] : NULL;

	if (last && last->offset == offset && end_of(last) > file->size)
		return;
	if (!file->damage_count++ || offset < file->damage_offset)
		file->damage_offset = offset;
}

static bool load_index(struct ktr_file *file)
{
	uint64_t offset, next = sizeof(struct ktr_header);
	struct ktr_entry entry, *entries;
	size_t count;

	if (!read_entry(file, file->size - sizeof(entry.chunk) - sizeof(offset), &entry) ||
	    entry.chunk.kind != KTR_END || ktr_file_load(file, &entry) ||
	    file->plain.size != sizeof(offset))
		return false;
	memcpy(&offset, file->plain.data, sizeof(offset));
	if (!read_entry(file, offset, &entry) || entry.chunk.kind != KTR_INDEX ||
	    ktr_file_load(file, &entry))
		return false;
	entries = (void *)file->plain.data;
	count = file->plain.size / sizeof(*entries);
	for (size_t i = 0; i < count; next = end_of(&entries[i++]))
		if (entries[i].offset != next || !is_valid(file, &entries[i].chunk))
			return false;
	if (next != offset)
		return false;
	file->entries = entries;
	file->count = count;
	file->plain = (struct ktr_buffer){};
	file->ending = KTR_INDEXED;
	return true;
}

/* Finds the first good chunk header from @offset on, or else the end of the file. */
static uint64_t search(const struct ktr_file *file, uint64_t offset)
{
	char window[SEARCH_SIZE + sizeof(struct ktr_chunk)];
	struct ktr_chunk chunk;

	for (; offset < file->size; offset += SEARCH_SIZE) {
		ssize_t size = pread(file->fd, window, sizeof(window), offset);

		for (ssize_t at = 0; at + (ssize_t)sizeof(chunk) <= size; at++) {
			memcpy(&chunk, window + at, sizeof(chunk));
			if (is_valid(file, &chunk))
				return offset + at;
		}
	}
	return file->size;
}

static int add_entry(struct ktr_file *file, const struct ktr_entry *entry)
{
	if (array_reserve(file->entries, file->count + 1))
		return -ENOMEM;
	file->entries[file->count++] = *entry;
	return 0;
}

static int scan(struct ktr_file *file)
{
	uint64_t offset = sizeof(struct ktr_header);
	struct ktr_entry entry;

	while (offset < file->size) {
		if (file->size - offset < sizeof(entry.chunk)) {
			file->ending = KTR_CUT;
			break;
		}
		if (!read_entry(file, offset, &entry)) {
			ktr_file_note_damage(file, offset);
			offset = search(file, offset + 1);
			continue;
		}
		if (add_entry(file, &entry))
			return -ENOMEM;
		offset = end_of(&entry);
		if (offset > file->size)
			file->ending = KTR_CUT;
		else if (entry.chunk.kind == KTR_END)
			file->ending = KTR_COMPLETE;
		if ((entry.chunk.kind == KTR_END || entry.chunk.kind == KTR_INDEX) &&
		    ktr_file_load(file, &entry) == -EBADMSG)
			ktr_file_note_damage(file, entry.offset);
	}
	return 0;
}

/**
 * ktr_file_open() - check a file's header and list its chunks
 * @file: to be released even on failure
 * @error: describes a failure
 *
 * Return: 0 or a negative errno.
 */
int ktr_file_open(struct ktr_file *file, struct error *error)
{
	struct stat status;
	int err;

	if (fstat(file->fd, &status))
		return error_set(error, -errno, "%s: %m", file->name);
	file->size = status.st_size;
	err = check_header(file, error);
	if (err)
		return err;
	file->zstd = ZSTD_createDCtx();
	file->unpacker = ktr_unpacker_create();
	if (!file->zstd || !file->unpacker || (!load_index(file) && scan(file)))
		return error_no_memory(error);
	return 0;
}

void ktr_file_release(struct ktr_file *file)
{
	free(file->unpacker);
	ZSTD_freeDCtx(file->zstd);
	free(file->plain.data);
	free(file->stored.data);
	free(file->entries);
}
