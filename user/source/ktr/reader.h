/* SPDX-License-Identifier: GPL-2.0-only */
/* One CPU's chunks as a stream of blocks, with a lost event wherever chunks are missing. */
#ifndef SOURCE_KTR_READER_H
#define SOURCE_KTR_READER_H

#include "source/ktr/window.h"

/* Where a reader is. */
enum ktr_phase {
	KTR_BEFORE, /* before the window, where only landmarks are read */
	KTR_INSIDE, /* in the window, which is the whole file if there is none */
	KTR_AFTER, /* after it, at landmarks again */
	KTR_DONE, /* at the end */
};

/* Zero at first, but for @file, @stream and the window. */
struct ktr_reader {
	struct ktr_file *file;
	const struct stream *stream; /* the CPU and its counters */
	bool has_window;
	struct ktr_window window; /* what to read in full; without one, everything */
	enum ktr_phase phase; /* where it is */
	size_t next; /* the next of the file's entries to look at */
	uint64_t accounted; /* the CPU's events that were given, skipped or reported as lost */
	uint64_t listed; /* those that the chunk headers so far tell of */
	uint64_t time; /* the latest raw time that they tell of */
	struct ktr_records records; /* the current chunk */
	struct ktr_records waiting; /* the part of it that is still to be given */
	union ktracer_record lost; /* the latest lost event that was made up */
};

int ktr_reader_next(struct ktr_reader *reader, struct block *block);

#endif
