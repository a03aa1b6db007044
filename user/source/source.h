/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording, wherever it is kept: metadata that is read when it is opened, and one stream of
 * blocks for each CPU. A source checks its container; the timeline checks what is in the blocks.
 */
#ifndef SOURCE_SOURCE_H
#define SOURCE_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

#include <traceevent/event-parse.h>
#include <ktracer/clock.h>
#include <ktracer/task.h>

#include "base/error.h"
#include "source/frame_table.h"
#include "source/notes.h"
#include "source/status.h"
#include "source/tracer.h"
#include "symbols/kallsyms.h"
#include "syscalls/table.h"

/**
 * enum block_encoding - what a block holds
 * @BLOCK_RECORDS: one or more of the module's records; an event may go on in the next block
 * @BLOCK_EVENT: one whole event, starting with its common fields
 */
enum block_encoding {
	BLOCK_RECORDS,
	BLOCK_EVENT,
};

/**
 * struct block - the next part of a stream
 * @encoding: what it holds
 * @data: aligned for records, if it holds those; valid until the stream is read again
 * @size: its bytes; whole records, if it holds those
 * @time: for BLOCK_EVENT, the event's time in ns
 * @is_in_gap: for BLOCK_EVENT, whether others of its stream are missing before and after it
 */
struct block {
	enum block_encoding encoding;
	const void *data;
	size_t size;
	uint64_t time;
	bool is_in_gap;
};

/**
 * struct stream - what is known of one CPU's events before they are read
 * @cpu: the CPU
 * @start: the raw time of its first event, if that is skipped; else 0
 * @end: when the stream was cut off, in ns; 0 if unknown
 * @written: all the events that the CPU made, kept or not; 0 if unknown
 * @overwritten: events missing before the first block
 * @pending: events missing after the last block
 * @is_uncounted: whether @overwritten is only the least that it can be
 */
struct stream {
	uint32_t cpu;
	uint64_t start;
	uint64_t end;
	uint64_t written;
	uint64_t overwritten;
	uint64_t pending;
	bool is_uncounted;
};

struct source;

/**
 * struct source_ops - one kind of source; those that can fail return a negative errno
 * @recognizes: whether a file holds this kind; NULL for a kind that is no file
 * @open: fills in the source; @close is called even if it fails
 * @read: gives the next block of a stream and returns 1, or returns 0 at its end
 * @load_symbols: fills in the source's symbols; called when one is first needed
 * @seek: does source_seek(); NULL if this kind cannot skip
 * @close: releases the source's private state
 */
struct source_ops {
	bool (*recognizes)(const char *path);
	int (*open)(struct source *source, const char *path, struct error *error);
	int (*read)(struct source *source, size_t stream, struct block *block, struct error *error);
	int (*load_symbols)(struct source *source);
	void (*seek)(struct source *source, uint64_t from, uint64_t to);
	void (*close)(struct source *source);
};

/**
 * struct source - an open recording; source_close() frees the arrays
 * @ops: its kind
 * @private: that kind's own state
 * @name: what to call it in a sentence
 * @status: its versions, settings and counters
 * @tep: its event formats
 * @formats: their text, as formats_parse() takes it; NULL if it was not kept
 * @printk: the kernel's constant strings, as tracefs lists them; or NULL
 * @plugins: those that libtraceevent has loaded for them, or NULL
 * @syscalls: the names of its syscalls
 * @tasks: the names of its tasks, in no order
 * @task_count: how many
 * @clock_points: the calibration of its raw times
 * @clock_point_count: how many
 * @streams: one for each CPU, in rising order
 * @stream_count: how many
 * @tracer: what recorded it
 * @is_live: whether its streams and its calibration can still grow. The end of a stream then only
 *	means "no more yet", and a stream's @pending that events are being dropped.
 * @horizon: while it is live, the time before which its streams are complete
 * @now: the time of the event being read, at which addresses are named
 * @covered_to: for an export to carry, its timeline's; set once that has been read
 * @symbols: its kernel's functions; use source_find_symbol()
 * @symbols_tried: whether they have been asked for
 * @symbols_error: the negative errno with which loading them failed, or 0
 * @frames: the functions of programs that its stacks name
 * @notes: what its recorder found out for itself
 * @warning: how it is cut or damaged, if it is; empty text otherwise. Reading may find out more.
 * @caveat: what else its reader must be told, though it is whole; or empty text
 * @repeats: the events so far that it has left out, as they only repeat another
 * @skips: whether source_seek() has made it leave events out
 */
struct source {
	const struct source_ops *ops;
	void *private;
	const char *name;
	struct status status;
	struct tep_handle *tep;
	char *formats;
	char *printk;
	struct tep_plugin_list *plugins;
	struct syscall_table syscalls;
	struct ktracer_task *tasks;
	size_t task_count;
	struct ktracer_clock_point *clock_points;
	size_t clock_point_count;
	struct stream *streams;
	size_t stream_count;
	const struct tracer *tracer;
	bool is_live;
	uint64_t horizon;
	uint64_t now;
	uint64_t covered_to;
	struct kallsyms symbols;
	bool symbols_tried;
	int symbols_error;
	struct frame_table frames;
	struct notes notes;
	struct error warning;
	struct error caveat;
	uint64_t repeats;
	bool skips;
};

extern const struct source_ops dat_source, debugfs_source, dump_source, ktr_source;

int source_open(struct source **result, const char *path, struct error *error);
int source_open_as(struct source **result, const struct source_ops *ops, const char *path,
		   struct error *error);
void source_seek(struct source *source, uint64_t from, uint64_t to);
const struct symbol *source_find_symbol(struct source *source, uint64_t address);
void source_forget_symbols(struct source *source);
void source_close(struct source *source);

#endif
