// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: reading-repeat FROM TIMES TO
 *
 * Makes a long recording of real events, by writing those of a short one again at later times.
 */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>

#include "base/number.h"
#include "capture/finishing.h"
#include "source/ktr/metadata.h"

static struct error failure;

static void check(int err)
{
	if (err)
		errx(2, "%s", failure.text);
}

static uint64_t find_period(const struct ktr_file *file)
{
	uint64_t first = UINT64_MAX, last = 0;

	for (size_t i = 0; i < file->count; i++) {
		const struct ktr_chunk *chunk = &file->entries[i].chunk;

		if (!ktr_holds_events(chunk))
			continue;
		first = chunk->first < first ? chunk->first : first;
		last = chunk->last > last ? chunk->last : last;
	}
	return last - first + 1;
}

static void copy_events(struct ktr_writer *writer, struct ktr_file *file, uint64_t delay)
{
	struct ktr_records records = {};

	for (size_t i = 0; i < file->count; i++) {
		const struct ktr_entry *entry = &file->entries[i];
		struct iovec part;

		if (!ktr_holds_events(&entry->chunk))
			continue;
		if (ktr_file_load_records(file, entry, &records))
			errx(2, "%s: damaged", file->name);
		for (size_t at = 0; at < records.count; at++)
			if (records.records[at].header.type != KTRACER_TYPE_EXTENSION)
				records.records[at].header.time += delay;
		part = (struct iovec){ records.records, records.count * KTRACER_RECORD_SIZE };
		check(ktr_writer_records(writer, entry->chunk.cpu, &part, &failure));
	}
	free(records.records);
}

int main(int argc, char **argv)
{
	struct ktr_metadata metadata = {};
	const struct ktr_stream *streams;
	struct ktr_file file = {};
	struct ktr_writer *writer;
	uint64_t times;

	if (argc != 4 || number_parse(argv[2], 10, &times))
		errx(2, "usage: reading-repeat FROM TIMES TO");
	file.name = argv[1];
	file.fd = open(file.name, O_RDONLY);
	if (file.fd < 0)
		err(2, "%s", file.name);
	check(ktr_file_open(&file, &failure) ?: ktr_metadata_load(&metadata, &file, &failure));
	check(ktr_writer_create(&writer, argv[3], &failure));
	for (enum ktr_kind kind = KTR_STATUS; kind < KTR_STREAMS; kind++)
		if (metadata.parts[kind].data)
			check(ktr_writer_add(writer, kind, metadata.parts[kind].data,
					     metadata.parts[kind].size, &failure));
	for (uint64_t i = 0; i < times; i++)
		copy_events(writer, &file, i * find_period(&file));
	streams = (const void *)metadata.parts[KTR_STREAMS].data;
	for (size_t i = 0; i < metadata.parts[KTR_STREAMS].size / sizeof(*streams); i++)
		check(ktr_writer_stream(writer,
					&(struct stream){ .cpu = streams[i].cpu,
							  .written = streams[i].written * times },
					&failure));
	check(finish_recording(writer, &(struct recording_totals){}, &failure));
	ktr_metadata_release(&metadata);
	ktr_file_release(&file);
	return 0;
}
