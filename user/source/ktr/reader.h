/* SPDX-License-Identifier: GPL-2.0-only */
/* One CPU's chunks as a stream of blocks, with a lost event wherever chunks are missing. */
#ifndef SOURCE_KTR_READER_H
#define SOURCE_KTR_READER_H

#include "source/ktr/window.h"

/**
 * enum ktr_phase - where a reader is
 * @KTR_BEFORE: before the window, where only landmarks are read
 * @KTR_INSIDE: in the window, which is the whole file if there is none
 * @KTR_AFTER: after it, at landmarks again
 * @KTR_DONE: at the end
 */
enum ktr_phase {
	KTR_BEFORE,
	KTR_INSIDE,
	KTR_AFTER,
	KTR_DONE,
};

/**
 * struct ktr_reader - zero at first, but for @file, @stream and @window
 * @file: the file
 * @stream: the CPU and its counters
 * @window: what to read in full, or NULL for everything
 * @phase: where it is
 * @next: the next of the file's entries to look at
 * @accounted: the CPU's events that were given, skipped or reported as lost
 * @listed: those that the chunk headers so far tell of
 * @time: the latest raw time that they tell of
 * @records: the current chunk
 * @waiting: the part of it that is still to be given
 * @lost: the latest lost event that was made up
 */
struct ktr_reader {
	struct ktr_file *file;
	const struct stream *stream;
	const struct ktr_window *window;
	enum ktr_phase phase;
	size_t next;
	uint64_t accounted;
	uint64_t listed;
	uint64_t time;
	struct ktr_records records;
	struct ktr_records waiting;
	union ktracer_record lost;
};

int ktr_reader_next(struct ktr_reader *reader, struct block *block);

#endif
