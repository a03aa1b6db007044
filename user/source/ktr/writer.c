// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "source/ktr/finish.h"
#include "source/ktr/output.h"
#include "source/ktr/writer.h"

/* Room for the counters, the clock and the tasks that follow the last records. */
#define RESERVE_SIZE (128UL << 10)

/* Events that take more bytes than this, as stacks and paths do, are compressed at once. */
#define LARGE_EVENT 72

/* One CPU's events. */
struct tally {
	/* Those in the file, where a lost event counts as those that it stands for. */
	uint64_t stored;
	uint64_t written; /* all that its latest counters tell of */
};

/* A raw file. */
struct ktr_writer {
	struct ktr_output output; /* its chunks */
	const char *name; /* its name as the user gave it */
	char path[PATH_MAX]; /* where it is, past any symbolic links */
	/* Where the file that it displaced is; empty if there was none. */
	char old[PATH_MAX + sizeof(".old")];
	bool is_regular; /* whether it is a file that was made here, and not a pipe or a device */
	int reserve; /* a nameless file that holds the room set aside, or -1 */
	uint64_t limit; /* the size that records may take it to */
	int failure; /* the negative errno that ended its records, or 0 */
	bool has_records; /* whether any were written */
	struct ktr_totals totals; /* what it holds */
	struct ktr_symbols symbols;
	uint32_t frame_count; /* the user frames that it holds */
	ZSTD_CCtx *zstd;
	char compressed[KTR_RECORDS_MAX];
	struct tally tallies[KTR_CPUS_MAX]; /* by CPU */
};

static void set_room_aside(struct ktr_writer *writer)
{
	char folder[PATH_MAX];
	struct rlimit limit;

	if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur != RLIM_INFINITY) {
		writer->limit = limit.rlim_cur - (limit.rlim_cur / 8 < RESERVE_SIZE ?
							  limit.rlim_cur / 8 :
							  RESERVE_SIZE);
		if (limit.rlim_cur < RESERVE_SIZE)
			return;
	}
	memcpy(folder, writer->path, sizeof(folder));
	writer->reserve = open(dirname(folder), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	if (writer->reserve >= 0)
		posix_fallocate(writer->reserve, 0, RESERVE_SIZE);
}

static void give_room_back(struct ktr_writer *writer)
{
	if (writer->reserve >= 0)
		close(writer->reserve);
	writer->reserve = -1;
}

static int write_failed(struct ktr_writer *writer, int err, struct error *error)
{
	give_room_back(writer);
	return error_set(error, err, "%s: cannot write: %m", writer->name);
}

static int displace(struct ktr_writer *writer, struct error *error)
{
	if (!realpath(writer->name, writer->path))
		return error_set(error, -errno, "%s: %m", writer->name);
	snprintf(writer->old, sizeof(writer->old), "%s.old", writer->path);
	if (!rename(writer->path, writer->old))
		return 0;
	writer->old[0] = '\0';
	return error_set(error, -errno, "%s: cannot keep it as %s.old: %m; choose another with -o",
			 writer->name, writer->name);
}

static int open_file(struct ktr_writer *writer, struct error *error)
{
	struct stat status;
	bool exists = !stat(writer->name, &status);
	int err;

	if (!strcmp(writer->name, "-")) {
		if (isatty(STDOUT_FILENO))
			return error_set(error, -EINVAL, "standard output: is a terminal; %s",
					 "name a file, or use a pipe");
		writer->output.fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
		return writer->output.fd < 0 ? error_set(error, -errno, "standard output: %m") : 0;
	}
	if (exists && !S_ISREG(status.st_mode)) {
		writer->output.fd = open(writer->name, O_WRONLY | O_NOCTTY | O_CLOEXEC);
		return writer->output.fd < 0 ? error_set(error, -errno, "%s: %m", writer->name) : 0;
	}
	if (snprintf(writer->path, sizeof(writer->path), "%s", writer->name) >= PATH_MAX)
		return error_set(error, -ENAMETOOLONG, "the output: %m");
	err = exists ? displace(writer, error) : 0;
	if (err)
		return err;
	writer->output.fd = open(writer->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (writer->output.fd < 0)
		return error_set(error, -errno, "%s: cannot create: %m; choose another with -o",
				 writer->name);
	writer->is_regular = true;
	file_give_to_user(writer->output.fd);
	return 0;
}

/* @path must outlive the writer; "-" is the standard output. */
int ktr_writer_create(struct ktr_writer **result, const char *path, struct error *error)
{
	struct ktr_writer *writer = calloc(1, sizeof(*writer));
	int err;

	if (!writer)
		return error_no_memory(error);
	writer->name = path;
	writer->output.fd = -1;
	writer->reserve = -1;
	writer->limit = UINT64_MAX;
	err = open_file(writer, error);
	if (!err) {
		err = ktr_output_start(&writer->output);
		err = err ? write_failed(writer, err, error) : 0;
	}
	if (err) {
		ktr_writer_abandon(writer);
		return err;
	}
	if (writer->is_regular)
		set_room_aside(writer);
	*result = writer;
	return 0;
}

/* Writes a chunk that holds no events. */
int ktr_writer_chunk(struct ktr_writer *writer, struct ktr_chunk chunk, const void *data,
		     size_t size, struct error *error)
{
	int err = ktr_output_append(&writer->output, &chunk, data, size);

	if (err && writer->reserve >= 0 && writer->has_records) {
		writer->failure = err;
		give_room_back(writer);
		err = ktr_output_append(&writer->output, &chunk, data, size);
	}
	writer->totals.bytes = writer->output.size;
	return err ? write_failed(writer, err, error) : 0;
}

int ktr_writer_add(struct ktr_writer *writer, enum ktr_kind kind, const void *data, size_t size,
		   struct error *error)
{
	return ktr_writer_chunk(writer, (struct ktr_chunk){ .kind = kind }, data, size, error);
}

struct ktr_symbols *ktr_writer_symbols(struct ktr_writer *writer)
{
	return &writer->symbols;
}

static int write_symbols(struct ktr_writer *writer, struct error *error)
{
	struct ktr_buffer text = {};
	struct ktr_chunk chunk;
	int err = ktr_symbols_list(&writer->symbols, &chunk, &text) ?
			  error_no_memory(error) :
			  ktr_writer_chunk(writer, chunk, text.data, text.size, error);

	free(text.data);
	if (err)
		return err;
	writer->symbols.unlisted_count = 0;
	writer->symbols.is_renewed = false;
	return 0;
}

static int write_frames(struct ktr_writer *writer, const struct frame_table *frames,
			struct error *error)
{
	const struct ktr_chunk chunk = { .kind = KTR_FRAMES, .before = writer->frame_count };
	struct ktr_buffer list = {};
	int err = frame_table_list(frames, writer->frame_count, &list.data, &list.size) ?
			  error_no_memory(error) :
			  ktr_writer_chunk(writer, chunk, list.data, list.size, error);

	free(list.data);
	if (!err)
		writer->frame_count = frames->count;
	return err;
}

/* Writes the kernel's symbols and the user frames that the file lacks so far. */
int ktr_writer_names(struct ktr_writer *writer, const struct frame_table *frames,
		     struct error *error)
{
	int err = writer->symbols.unlisted_count ? write_symbols(writer, error) : 0;

	return err || frames->count <= writer->frame_count ? err :
							     write_frames(writer, frames, error);
}

int ktr_writer_note(struct ktr_writer *writer, const struct note *note, struct error *error)
{
	char *data;
	int err, size = asprintf(&data, "%s %" PRIu64 "\n%s", note->topic, note->time, note->text);

	if (size < 0)
		return error_no_memory(error);
	err = ktr_writer_add(writer, KTR_NOTES, data, size + 1, error);
	free(data);
	return err;
}

/* Whatever the counters tell of beyond the stored events is lost. */
static void set_tally(struct ktr_writer *writer, struct tally *tally, uint64_t stored,
		      uint64_t written)
{
	if (tally->written > tally->stored)
		writer->totals.lost -= tally->written - tally->stored;
	*tally = (struct tally){ stored, written };
	if (written > stored)
		writer->totals.lost += written - stored;
}

/*
 * Does ktr_chunk_count() for each record, and returns the events lost among them. This runs on the
 * traced machine's time, so the loop looks at nothing but types.
 */
static uint64_t count_records(struct ktr_chunk *chunk, const union ktracer_record *records,
			      size_t count)
{
	const union ktracer_record *first = records, *end = records + count;
	uint64_t events = 0, lost = 0;

#pragma GCC unroll 8
	for (const union ktracer_record *record = records; record < end; record++) {
		if (record->header.type < KTRACER_TYPE_LOST)
			events++;
		else if (unlikely(record->header.type == KTRACER_TYPE_LOST))
			lost += ktr_record_weight(record);
	}
	while (first < end && first->header.type == KTRACER_TYPE_EXTENSION)
		first++;
	while (end > first && end[-1].header.type == KTRACER_TYPE_EXTENSION)
		end--;
	if (first < end) {
		chunk->first = chunk->first ?: first->header.time;
		chunk->last = end[-1].header.time;
	}
	chunk->events += events + lost;
	return lost;
}

/* Leaves @payload as it is if that is no larger, or memory is short. */
static void compress(struct ktr_writer *writer, struct ktr_chunk *chunk, struct iovec *payload)
{
	size_t size;

	writer->zstd = writer->zstd ?: ZSTD_createCCtx();
	if (!writer->zstd)
		return;
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, 1);
	size = ZSTD_compress2(writer->zstd, writer->compressed, payload->iov_len, payload->iov_base,
			      payload->iov_len);
	if (ZSTD_isError(size))
		return;
	*payload = (struct iovec){ writer->compressed, size };
	chunk->flags = KTR_ZSTD;
}

static int write_chunk(struct ktr_writer *writer, uint32_t cpu, const union ktracer_record *records,
		       size_t count)
{
	struct tally *tally = &writer->tallies[cpu];
	struct ktr_chunk chunk = { .kind = KTR_RECORDS, .cpu = cpu, .before = tally->stored };
	struct iovec payload = { (void *)records, count * KTRACER_RECORD_SIZE };
	const uint64_t lost = count_records(&chunk, records, count);
	int err;

	if (payload.iov_len > (chunk.events - lost) * LARGE_EVENT)
		compress(writer, &chunk, &payload);
	if (writer->output.size + sizeof(chunk) + payload.iov_len > writer->limit)
		return -EFBIG;
	err = ktr_output_append(&writer->output, &chunk, payload.iov_base, payload.iov_len);
	if (err)
		return err;
	set_tally(writer, tally, tally->stored + chunk.events, tally->written);
	writer->totals.events += chunk.events - lost;
	writer->totals.lost += lost;
	writer->totals.bytes = writer->output.size;
	writer->has_records = true;
	return 0;
}

/* Returns where a chunk of at most @most records ends, or @from if no event fits. */
static size_t find_end(const union ktracer_record *records, size_t count, size_t from, size_t most)
{
	size_t to = from + most;

	if (to >= count)
		return count;
	while (to > from && records[to].header.type == KTRACER_TYPE_EXTENSION)
		to--;
	return to;
}

int ktr_writer_records(struct ktr_writer *writer, uint32_t cpu, const struct iovec *records,
		       struct error *error)
{
	const size_t count = records->iov_len / KTRACER_RECORD_SIZE;
	const union ktracer_record *first = records->iov_base;
	size_t most = KTR_CHUNK_RECORDS;
	int err = -EBADMSG;

	if (cpu >= KTR_CPUS_MAX)
		return write_failed(writer, -EINVAL, error);
	for (size_t from = 0, to; !writer->failure && from < count;) {
		int step;

		to = find_end(first, count, from, most);
		step = to > from ? write_chunk(writer, cpu, first + from, to - from) : err;
		if (!step) {
			from = to;
		} else if (to > from && writer->is_regular) {
			/* Smaller chunks may fill what room is left. */
			err = step;
			most = (to - from) / 2;
		} else {
			writer->failure = step;
		}
	}
	return writer->failure ? write_failed(writer, writer->failure, error) : 0;
}

int ktr_writer_stream(struct ktr_writer *writer, const struct stream *stream, struct error *error)
{
	const struct ktr_stream stored = {
		.cpu = stream->cpu,
		.end = stream->end,
		.written = stream->written,
		.overwritten = stream->overwritten,
		.pending = stream->pending,
	};
	struct tally *tally;

	if (stream->cpu >= KTR_CPUS_MAX)
		return write_failed(writer, -EINVAL, error);
	tally = &writer->tallies[stream->cpu];
	set_tally(writer, tally, tally->stored, stream->written);
	return ktr_writer_add(writer, KTR_STREAMS, &stored, sizeof(stored), error);
}

const struct ktr_totals *ktr_writer_totals(const struct ktr_writer *writer)
{
	return &writer->totals;
}

const char *ktr_writer_path(const struct ktr_writer *writer)
{
	return writer->is_regular && !writer->failure ? writer->path : NULL;
}

static void release(struct ktr_writer *writer)
{
	give_room_back(writer);
	if (writer->output.fd >= 0)
		close(writer->output.fd);
	ktr_symbols_release(&writer->symbols);
	ZSTD_freeCCtx(writer->zstd);
	free(writer);
}

/* @stage and @totals may be NULL. */
int ktr_writer_finish(struct ktr_writer *writer, struct ktr_stage *stage, struct ktr_totals *totals,
		      struct error *error)
{
	const uint64_t no_index = 0;
	struct error cause;
	int err;

	give_room_back(writer);
	err = ktr_writer_add(writer, KTR_END, &no_index, sizeof(no_index), error);
	if (writer->is_regular) {
		err = ktr_finish(writer->output.fd, writer->path, &writer->symbols, stage,
				 &writer->totals.bytes, &cause);
		if (err)
			error_format(error, err,
				     "%s: left uncompressed, but it can be replayed: %s",
				     writer->name, cause.text);
	}
	if (totals)
		*totals = writer->totals;
	release(writer);
	return err;
}

void ktr_writer_abandon(struct ktr_writer *writer)
{
	if (writer->is_regular && !writer->has_records)
		unlink(writer->path);
	if (writer->old[0] && !writer->has_records)
		rename(writer->old, writer->path);
	release(writer);
}
