// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "source/formats.h"
#include "source/ktr/archive.h"
#include "source/ktr/finish.h"
#include "source/ktr/metadata.h"
#include "source/status.h"

/* A reader holds a chunk of each CPU at once, so the more CPUs, the smaller the chunks. */
#define ALL_CPUS_RECORDS ((8U << 20) / KTRACER_RECORD_SIZE)
#define FEWEST_RECORDS 512

struct cpu_batches {
	struct ktr_batch events;
	struct ktr_batch landmarks;
};

/* One pass over a raw file. */
struct finish {
	struct ktr_file raw; /* that file */
	struct ktr_metadata metadata;
	struct status status;
	struct tep_handle *tep; /* its formats */
	struct ktr_stage *stage; /* what the caller does to each event, or NULL */
	struct ktr_archive archive; /* the new file */
	struct ktr_symbols *symbols; /* the functions that its events use */
	struct cpu_batches *cpus; /* by CPU */
	size_t cpu_count; /* the highest CPU, plus one */
	/* By type, whether a reader needs its events even from the parts that it skips. */
	bool is_landmark[UINT16_MAX + 1];
};

static int pass_event(struct finish *finish, struct cpu_batches *cpu, struct ktr_records *event)
{
	int err = 0;

	if (finish->stage)
		finish->stage->see(finish->stage, event);
	ktr_symbols_note(finish->symbols, event);
	if (finish->is_landmark[event->records->header.type])
		err = ktr_archive_event(&finish->archive, &cpu->landmarks, event);
	return err ?: ktr_archive_event(&finish->archive, &cpu->events, event);
}

static int pass_records(struct finish *finish, uint32_t cpu, const struct ktr_records *records)
{
	int err = 0;

	for (size_t at = 0; !err && at < records->count;) {
		struct ktr_records event = { .records = records->records + at };

		event.count = ktr_event_length(event.records, records->count - at);
		at += event.count;
		err = pass_event(finish, &finish->cpus[cpu], &event);
	}
	return err;
}

static int write_events(struct finish *finish)
{
	struct ktr_records records = {};
	int err = 0;

	for (size_t i = 0; !err && i < finish->raw.count; i++) {
		const struct ktr_entry *entry = &finish->raw.entries[i];

		if (!ktr_holds_events(&entry->chunk))
			continue;
		err = ktr_file_load_records(&finish->raw, entry, &records);
		err = err ?: pass_records(finish, entry->chunk.cpu, &records);
	}
	free(records.records);
	for (size_t cpu = 0; !err && cpu < finish->cpu_count; cpu++)
		err = ktr_archive_flush(&finish->archive, &finish->cpus[cpu].events);
	for (size_t cpu = 0; !err && cpu < finish->cpu_count; cpu++)
		err = ktr_archive_flush(&finish->archive, &finish->cpus[cpu].landmarks);
	return err;
}

static int write_parts(struct finish *finish, const enum ktr_kind *kinds, size_t count)
{
	int err = 0;

	for (size_t i = 0; !err && i < count; i++)
		if (finish->metadata.parts[kinds[i]].data)
			err = ktr_archive_add(&finish->archive,
					      (struct ktr_chunk){ .kind = kinds[i] },
					      &finish->metadata.parts[kinds[i]]);
	return err;
}

static int write_symbols(struct finish *finish)
{
	struct ktr_buffer text = {};
	struct ktr_chunk chunk;
	int err;

	if (finish->symbols->error)
		return 0;
	if (finish->symbols->has_strangers)
		ktr_symbols_renew(finish->symbols);
	err = ktr_symbols_list(finish->symbols, &chunk, &text);
	err = err ?: ktr_archive_add(&finish->archive, chunk, &text);
	free(text.data);
	return err;
}

static int write_checkpoints(struct finish *finish)
{
	struct ktr_file *raw = &finish->raw;
	int err = 0;

	for (size_t i = 0; !err && i < raw->count; i++)
		if (raw->entries[i].chunk.kind == KTR_CHECKPOINT)
			err = ktr_file_load(raw, &raw->entries[i]) ?:
				      ktr_archive_add(&finish->archive, raw->entries[i].chunk,
						      &raw->plain);
	return err;
}

static int write_all(struct finish *finish)
{
	static const enum ktr_kind first[] = {
		KTR_STATUS,  KTR_FORMATS, KTR_SYSCALLS, KTR_CLOCK,  KTR_TASKS,
		KTR_SYMBOLS, KTR_STREAMS, KTR_NOTES,	KTR_FRAMES,
	};
	/* No event can be read or counted without these, so no one damaged place may take them. */
	static const enum ktr_kind spares[] = { KTR_FORMATS, KTR_CLOCK, KTR_STREAMS };
	int err = ktr_archive_start(&finish->archive);

	err = err ?: write_parts(finish, first, ARRAY_SIZE(first));
	err = err ?: write_events(finish);
	err = err ?: write_symbols(finish);
	err = err ?: write_checkpoints(finish);
	err = err ?: write_parts(finish, spares, ARRAY_SIZE(spares));
	return err ?: ktr_archive_end(&finish->archive);
}

static int find_landmarks(struct finish *finish, struct error *error)
{
	static const char *const names[] = {
		"lost",
		"reconfigure",
		"sched_process_fork",
		"task_rename",
		"sched_process_exec",
		"sched_process_exit",
		"cpu_stopping",
		"cpu_offline",
		"cpu_starting",
		"cpu_online",
		"suspend",
		"resume",
	};
	char *text = strdup(finish->metadata.parts[KTR_FORMATS].data ?: "");
	int err;

	finish->tep = tep_alloc();
	tep_set_loglevel(TEP_LOG_NONE);
	err = text && finish->tep ? formats_parse(finish->tep, text, error) :
				    error_no_memory(error);
	free(text);
	for (size_t i = 0; !err && i < ARRAY_SIZE(names); i++) {
		const struct tep_event *format = tep_find_event_by_name(finish->tep, NULL,
									names[i]);

		if (format)
			finish->is_landmark[(uint16_t)format->id] = true;
	}
	return err;
}

static int prepare_batches(struct finish *finish)
{
	const struct ktr_buffer *part = &finish->metadata.parts[KTR_STREAMS];
	const struct ktr_stream *streams = (const void *)part->data;
	size_t count = part->size / sizeof(*streams), most;

	if (!count)
		return 0;
	most = ALL_CPUS_RECORDS / count;
	most = most < FEWEST_RECORDS ? FEWEST_RECORDS : most;
	most = most > KTR_CHUNK_RECORDS ? KTR_CHUNK_RECORDS : most;
	finish->cpus = calloc(streams[count - 1].cpu + 1, sizeof(*finish->cpus));
	if (!finish->cpus)
		return -ENOMEM;
	finish->cpu_count = streams[count - 1].cpu + 1;
	for (uint32_t cpu = 0; cpu < finish->cpu_count; cpu++)
		finish->cpus[cpu] = (struct cpu_batches){
			.events = { .chunk = { .kind = KTR_PACKED, .cpu = cpu }, .most = most },
			.landmarks = { .chunk = { .kind = KTR_LANDMARKS, .cpu = cpu },
				       .most = most },
		};
	return 0;
}

static int start_stage(struct finish *finish, struct error *error)
{
	struct ktr_stage *stage = finish->stage;

	if (!stage)
		return 0;
	stage->metadata = &finish->metadata;
	stage->status = &finish->status;
	stage->tep = finish->tep;
	return stage->start(stage, error);
}

static int prepare(struct finish *finish, struct error *error)
{
	int err = ktr_file_open(&finish->raw, error);
	char *text;

	err = err ?: ktr_metadata_load(&finish->metadata, &finish->raw, error);
	if (err)
		return err;
	if (finish->raw.damage_count)
		return error_set(error, -EBADMSG, "it was damaged while being written");
	text = strdup(finish->metadata.parts[KTR_STATUS].data ?: "");
	if (!text || status_parse(&finish->status, text) || prepare_batches(finish))
		return error_no_memory(error);
	return find_landmarks(finish, error) ?: start_stage(finish, error);
}

/* The new file is on the disk before the raw one goes, or a crash could take both. */
static int replace(struct finish *finish, const char *path, struct error *error)
{
	char *temporary;
	int fd, err;

	if (asprintf(&temporary, "%s.XXXXXX", path) < 0)
		return error_no_memory(error);
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0) {
		err = -errno;
	} else {
		file_give_to_user(fd);
		finish->archive.output.fd = fd;
		err = write_all(finish);
		if (!err && (fdatasync(fd) || rename(temporary, path)))
			err = -errno;
		if (err)
			unlink(temporary);
		close(fd);
	}
	free(temporary);
	return err ? error_set(error, err, "%m") : 0;
}

static void release(struct finish *finish)
{
	for (size_t cpu = 0; cpu < finish->cpu_count; cpu++) {
		free(finish->cpus[cpu].events.records.records);
		free(finish->cpus[cpu].landmarks.records.records);
	}
	free(finish->cpus);
	ktr_archive_release(&finish->archive);
	tep_free(finish->tep);
	status_release(&finish->status);
	ktr_metadata_release(&finish->metadata);
	ktr_file_release(&finish->raw);
	free(finish);
}

/* Replaces the raw file @fd at @path, and sets @size. After a failure that file is as it was. */
int ktr_finish(int fd, const char *path, struct ktr_symbols *symbols, struct ktr_stage *stage,
	       uint64_t *size, struct error *error)
{
	struct finish *finish = calloc(1, sizeof(*finish));
	int err;

	if (!finish)
		return error_no_memory(error);
	finish->raw.fd = fd;
	finish->raw.name = path;
	finish->symbols = symbols;
	finish->stage = stage;
	err = prepare(finish, error) ?: replace(finish, path, error);
	if (!err)
		*size = finish->archive.output.size;
	if (stage)
		stage->end(stage, err);
	release(finish);
	return err;
}
