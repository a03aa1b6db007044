/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writing a .ktr file. Nothing is buffered: what a call has written survives kill -9.
 *
 *	ktr_writer_create()
 *	ktr_writer_add()	status, formats, syscalls, tasks and clock, before any records
 *	ktr_writer_stream()	for each CPU, with only .cpu set, so that a cut file lists idle CPUs
 *	ktr_writer_names()	the functions that the next records are the first to use
 *	ktr_writer_records()	as they come; now and then, add the clock and the tasks again
 *	ktr_writer_add()	status, tasks and clock at the end
 *	ktr_writer_stream()	for each CPU, with its final counters
 *	ktr_writer_finish()	or ktr_writer_abandon(); either frees the writer
 *
 * A write that fails (-ENOSPC, -EFBIG, -EPIPE) leaves no partial chunk in a regular file. Some room
 * is set aside at the start and given back then, so go on with the closing steps. The caller should
 * ignore SIGXFSZ and SIGPIPE.
 */
#ifndef SOURCE_KTR_WRITER_H
#define SOURCE_KTR_WRITER_H

#include <sys/uio.h>

#include "source/ktr/symbols.h"
#include "source/source.h"

/* What a file holds. Its losses are not among @events. */
struct ktr_totals {
	uint64_t events;
	uint64_t lost;
	uint64_t bytes;
};

struct ktr_writer;
struct ktr_stage;

int ktr_writer_create(struct ktr_writer **result, const char *path, struct error *error);
int ktr_writer_add(struct ktr_writer *writer, enum ktr_kind kind, const void *data, size_t size,
		   struct error *error);
int ktr_writer_note(struct ktr_writer *writer, const struct note *note, struct error *error);
int ktr_writer_chunk(struct ktr_writer *writer, struct ktr_chunk chunk, const void *data,
		     size_t size, struct error *error);
/* Those of the kernel, which the caller notes; finishing notes the rest. */
struct ktr_symbols *ktr_writer_symbols(struct ktr_writer *writer);
int ktr_writer_names(struct ktr_writer *writer, const struct frame_table *frames,
		     struct error *error);
/* @records are whole events. */
int ktr_writer_records(struct ktr_writer *writer, uint32_t cpu, const struct iovec *records,
		       struct error *error);
/* Events that @stream->written counts but that never reached the file show as lost at its end. */
int ktr_writer_stream(struct ktr_writer *writer, const struct stream *stream, struct error *error);
const struct ktr_totals *ktr_writer_totals(const struct ktr_writer *writer);
/* Returns where the file can be read back, or NULL if it cannot be. */
const char *ktr_writer_path(const struct ktr_writer *writer);
/* On failure the raw file stays and can be replayed, and @error says so. */
int ktr_writer_finish(struct ktr_writer *writer, struct ktr_stage *stage, struct ktr_totals *totals,
		      struct error *error);
/* Leaves a file with records as it is; removes one without, and puts back the one it displaced. */
void ktr_writer_abandon(struct ktr_writer *writer);

#endif
