// SPDX-License-Identifier: GPL-2.0-only
/* A .ktr file, as Documentation/ktr.5.md describes it. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "source/formats.h"
#include "source/ktr/metadata.h"
#include "source/ktr/reader.h"

struct ktr {
	struct ktr_file file;
	struct ktr_metadata metadata;
	struct ktr_reader *readers;
};

static void *take_part(struct ktr *ktr, enum ktr_kind kind)
{
	void *data = ktr->metadata.parts[kind].data;

	ktr->metadata.parts[kind].data = NULL;
	return data;
}

/* Damage comes to light as chunks are read, so this is called again and again. */
static void update_warning(struct source *source)
{
	const struct ktr_file *file = &((struct ktr *)source->private)->file;
	char damage[96] = "", ending[96] = "";

	if (file->damage_count)
		snprintf(damage, sizeof(damage), "damaged in %" PRIu64 " place%s byte %" PRIu64,
			 file->damage_count, file->damage_count == 1 ? ", at" : "s, first at",
			 file->damage_offset);
	if (file->ending == KTR_CUT)
		snprintf(ending, sizeof(ending), "cut short at byte %" PRIu64, file->size);
	else if (file->ending == KTR_UNFINISHED)
		strcpy(ending, "unfinished: cut short, or its recorder was killed or still runs");
	if (*damage || *ending)
		error_format(&source->warning, 0, "%s: %s%s%s; every whole chunk was read",
			     file->name, damage, *damage && *ending ? ", and " : "", ending);
}

static int report_missing(const struct ktr_file *file, const char *what, struct error *error)
{
	if (file->damage_count)
		return error_set(error, -EBADMSG,
				 "%s: damaged at byte %" PRIu64
				 ", and cannot be read without its %s",
				 file->name, file->damage_offset, what);
	return error_set(error, -EBADMSG, "%s: cut short at byte %" PRIu64 ", before its %s",
			 file->name, file->size, what);
}

static int parse_texts(struct source *source, struct error *error)
{
	struct ktr *ktr = source->private;
	const struct ktr_buffer *frames = &ktr->metadata.parts[KTR_FRAMES];
	struct error cause;
	char *text;
	int err;

	text = take_part(ktr, KTR_STATUS);
	if (text && status_parse(&source->status, text))
		return error_no_memory(error);
	err = frame_table_parse(&source->frames, frames->data, frames->size);
	if (err == -EFBIG)
		return error_set(error, err, "%s: more user frames than any recording has: over %d",
				 source->name, FRAME_TABLE_MAX);
	if (err)
		return error_no_memory(error);
	text = take_part(ktr, KTR_NOTES);
	if (notes_parse(&source->notes, text, ktr->metadata.parts[KTR_NOTES].size))
		return error_no_memory(error);
	text = take_part(ktr, KTR_SYSCALLS);
	if (text && syscall_table_parse(&source->syscalls, text))
		return error_set(error, -EBADMSG, "%s: its table of syscalls is malformed",
				 source->name);
	text = ktr->metadata.parts[KTR_FORMATS].data;
	if (!text)
		return report_missing(&ktr->file, "event formats", error);
	source->formats = strdup(text);
	if (!source->formats)
		return error_no_memory(error);
	source->plugins = formats_load_plugins(source->tep, text);
	if (formats_parse(source->tep, text, &cause))
		return error_set(error, -EBADMSG, "%s: %s", source->name, cause.text);
	return 0;
}

static void take_tables(struct source *source)
{
	struct ktr *ktr = source->private;
	const struct ktr_buffer *parts = ktr->metadata.parts;
	size_t count = parts[KTR_TASKS].size / sizeof(*source->tasks);

	source->clock_point_count = parts[KTR_CLOCK].size / sizeof(*source->clock_points);
	source->clock_points = take_part(ktr, KTR_CLOCK);
	source->tasks = take_part(ktr, KTR_TASKS);
	/* A file that is cut before its clock cannot say when a name began to hold. */
	for (size_t i = 0; i < count; i++)
		if (source->clock_point_count || source->tasks[i].since & KTRACER_TIME_NS)
			source->tasks[source->task_count++] = source->tasks[i];
}

static int describe_streams(struct source *source, struct error *error)
{
	struct ktr *ktr = source->private;
	const struct ktr_buffer *part = &ktr->metadata.parts[KTR_STREAMS];
	const struct ktr_stream *stored = (const void *)part->data;
	size_t count = part->size / sizeof(*stored);

	source->streams = calloc(count + 1, sizeof(*source->streams));
	ktr->readers = calloc(count + 1, sizeof(*ktr->readers));
	if (!source->streams || !ktr->readers)
		return error_no_memory(error);
	source->stream_count = count;
	for (size_t i = 0; i < count; i++) {
		source->streams[i] = (struct stream){
			.cpu = stored[i].cpu,
			.end = stored[i].end,
			.written = stored[i].written,
			.overwritten = stored[i].overwritten,
			.pending = stored[i].pending,
		};
		ktr->readers[i].file = &ktr->file;
		ktr->readers[i].stream = &source->streams[i];
		ktr->readers[i].time = KTRACER_TIME_NS;
	}
	return 0;
}

static bool ktr_recognizes(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char magic[sizeof(KTR_MAGIC) - 1];
	ssize_t size;

	if (fd < 0)
		return false;
	size = pread(fd, magic, sizeof(magic), 0);
	close(fd);
	return size > 0 && !memcmp(magic, KTR_MAGIC, size);
}

static int ktr_open(struct source *source, const char *path, struct error *error)
{
	struct ktr *ktr = calloc(1, sizeof(*ktr));
	int err;

	if (!ktr)
		return error_no_memory(error);
	source->private = ktr;
	source->name = path;
	ktr->file.name = path;
	ktr->file.fd = open(path, O_RDONLY | O_CLOEXEC);
	if (ktr->file.fd < 0)
		return error_set(error, -errno, "%s: %m", path);
	err = ktr_file_open(&ktr->file, error);
	err = err ?: ktr_metadata_load(&ktr->metadata, &ktr->file, error);
	err = err ?: parse_texts(source, error);
	if (err)
		return err;
	take_tables(source);
	update_warning(source);
	return describe_streams(source, error);
}

static int ktr_read(struct source *source, size_t stream, struct block *block, struct error *error)
{
	struct ktr *ktr = source->private;
	uint64_t damage = ktr->file.damage_count;
	int got = ktr_reader_next(&ktr->readers[stream], block);

	if (ktr->file.damage_count != damage)
		update_warning(source);
	if (got < 0)
		return error_set(error, got,
				 "%s: out of memory for a chunk of each of its %zu CPUs",
				 source->name, source->stream_count);
	return got;
}

static uint64_t first_time(const struct ktr_file *file, uint32_t cpu)
{
	for (size_t i = 0; i < file->count; i++)
		if (ktr_holds_events(&file->entries[i].chunk) && file->entries[i].chunk.cpu == cpu)
			return file->entries[i].chunk.first;
	return 0;
}

/* Gives the source the latest good checkpoint up to @time, if there is one. */
static void take_checkpoint(struct source *source, uint64_t time, uint64_t model)
{
	struct ktr_file *file = &((struct ktr *)source->private)->file;

	for (size_t i = file->count; i--;) {
		const struct ktr_chunk *chunk = &file->entries[i].chunk;

		if (chunk->kind != KTR_CHECKPOINT || chunk->before != model ||
		    chunk->first > time || ktr_file_load(file, &file->entries[i]))
			continue;
		source->checkpoint.time = chunk->first;
		source->checkpoint.data = file->plain.data;
		source->checkpoint.size = file->plain.size;
		file->plain = (struct ktr_buffer){};
		return;
	}
}

/* Without its index and all its landmarks, a file has to be read from end to end. */
static void ktr_seek(struct source *source, uint64_t from, uint64_t to, uint64_t model)
{
	struct ktr *ktr = source->private;
	struct ktr_file *file = &ktr->file;

	if (file->ending != KTR_INDEXED)
		return;
	for (size_t i = 0; i < file->count; i++)
		if (file->entries[i].chunk.kind == KTR_LANDMARKS &&
		    ktr_file_load(file, &file->entries[i]))
			return;
	take_checkpoint(source, from, model);
	for (size_t i = 0; i < source->stream_count; i++) {
		const uint32_t cpu = source->streams[i].cpu;
		const uint64_t start = first_time(file, cpu);
		struct ktr_reader *reader = &ktr->readers[i];

		ktr_window_choose(&reader->window, source, file, cpu, source->checkpoint.time, to);
		reader->has_window = reader->window.from.ns ||
				     !ktr_is_before(KTRACER_TIME_NS - 1, &reader->window.to);
		source->skips |= reader->has_window;
		if (ktr_is_before(start, &reader->window.from))
			source->streams[i].start = start;
	}
}

static int ktr_load_symbols(struct source *source)
{
	struct ktr *ktr = source->private;
	const struct ktr_buffer *part = &ktr->metadata.parts[KTR_SYMBOLS];
	FILE *file;
	int err;

	/* A sound, finished file lacks the chunk only if the kernel hid its symbols. */
	if (!part->data && ktr->file.ending == KTR_INDEXED && !ktr->file.damage_count)
		return -ENODATA;
	if (!part->size)
		return 0;
	file = fmemopen(part->data, part->size, "r");
	if (!file)
		return -ENOMEM;
	err = kallsyms_load(&source->symbols, file, NULL);
	fclose(file);
	return err;
}

static void ktr_close(struct source *source)
{
	struct ktr *ktr = source->private;

	if (!ktr)
		return;
	for (size_t i = 0; i < source->stream_count; i++)
		free(ktr->readers[i].records.records);
	free(ktr->readers);
	ktr_metadata_release(&ktr->metadata);
	ktr_file_release(&ktr->file);
	if (ktr->file.fd >= 0)
		close(ktr->file.fd);
	free(ktr);
}

const struct source_ops ktr_source = {
	.recognizes = ktr_recognizes,
	.open = ktr_open,
	.read = ktr_read,
	.load_symbols = ktr_load_symbols,
	.seek = ktr_seek,
	.close = ktr_close,
};
