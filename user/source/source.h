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

#define FLIGHT_RECORDER_NAME "the flight recorder"

/* The end of a message about symbols that could not be loaded; it takes the cause. */
#define SOURCE_SYMBOLS_ADVICE "%s; check sysctl kernel.kptr_restrict"

/* What a block holds. */
enum block_encoding {
	/* One or more of the module's records; an event may go on in the next block. */
	BLOCK_RECORDS,
	BLOCK_EVENT, /* one whole event, starting with its common fields */
};

/* The next part of a stream. */
struct block {
	enum block_encoding encoding; /* what it holds */
	/* Aligned for records, if it holds those; valid until the stream is read again. */
	const void *data;
	size_t size; /* its bytes; whole records, if it holds those */
	uint64_t time; /* for BLOCK_EVENT, the event's time in ns */
	/* For BLOCK_EVENT, whether others of its stream are missing before and after it. */
	bool is_in_gap;
};

/* What is known of one CPU's events before they are read. */
struct stream {
	uint32_t cpu; /* the CPU */
	uint64_t start; /* the raw time of its first event, if that is skipped; else 0 */
	uint64_t end; /* when the stream was cut off, in ns; 0 if unknown */
	uint64_t written; /* all the events that the CPU made, kept or not; 0 if unknown */
	uint64_t overwritten; /* events missing before the first block */
	uint64_t pending; /* events missing after the last block */
	bool is_uncounted; /* whether @overwritten is only the least that it can be */
};

struct source;

/* One kind of source; those that can fail return a negative errno. */
struct source_ops {
	/* Whether a file holds this kind; NULL for a kind that is no file. */
	bool (*recognizes)(const char *path);
	/* Fills in the source; @close is called even if it fails. */
	int (*open)(struct source *source, const char *path, struct error *error);
	/* Gives the next block of a stream and returns 1, or returns 0 at its end. */
	int (*read)(struct source *source, size_t stream, struct block *block, struct error *error);
	/* Fills in the source's symbols; called when one is first needed. */
	int (*load_symbols)(struct source *source);
	/* Does source_seek(); NULL if this kind cannot skip. One that can must survive a fork. */
	void (*seek)(struct source *source, uint64_t from, uint64_t to, uint64_t model);
	/* Releases the source's private state. */
	void (*close)(struct source *source);
};

/* An open recording; source_close() frees the arrays. */
struct source {
	const struct source_ops *ops; /* its kind */
	void *private; /* that kind's own state */
	const char *name; /* what to call it in a sentence */
	struct status status; /* its versions, settings and counters */
	struct tep_handle *tep; /* its event formats */
	char *formats; /* their text, as formats_parse() takes it; NULL if it was not kept */
	char *printk; /* the kernel's constant strings, as tracefs lists them; or NULL */
	struct tep_plugin_list *plugins; /* those that libtraceevent has loaded for them, or NULL */
	struct syscall_table syscalls; /* the names of its syscalls */
	struct ktracer_task *tasks; /* the names of its tasks, in no order */
	size_t task_count;
	struct ktracer_clock_point *clock_points; /* the calibration of its raw times */
	size_t clock_point_count;
	struct stream *streams; /* one for each CPU, in rising order */
	size_t stream_count;
	const struct tracer *tracer; /* what recorded it */
	/*
	 * Whether its streams and its calibration can still grow. The end of a stream then only
	 * means "no more yet", and a stream's @pending that events are being dropped.
	 */
	bool is_live;
	uint64_t horizon; /* while it is live, the time before which its streams are complete */
	uint64_t now; /* the time of the event being read, at which addresses are named */
	/* For an export to carry, its timeline's; set once that has been read. */
	uint64_t covered_to;
	struct kallsyms symbols; /* its kernel's functions; use source_find_symbol() */
	bool symbols_tried; /* whether they have been asked for */
	int symbols_error; /* the negative errno with which loading them failed, or 0 */
	struct frame_table frames; /* the functions of programs that its stacks name */
	struct notes notes; /* what its recorder found out for itself */
	/* How it is cut or damaged, if it is; empty text otherwise. Reading may find out more. */
	struct error warning;
	/* What else its reader must be told, though it is whole; or empty text. */
	struct error caveat;
	uint64_t repeats; /* the events so far that it has left out, as they only repeat another */
	bool skips; /* whether source_seek() has made it leave events out */
	/* What the timeline would know after all the events before @time; or all zero. */
	struct {
		uint64_t time;
		char *data;
		size_t size;
	} checkpoint;
};

extern const struct source_ops dat_source, debugfs_source, dump_source, ktr_source;

int source_open(struct source **result, const char *path, struct error *error);
int source_open_as(struct source **result, const struct source_ops *ops, const char *path,
		   struct error *error);
void source_seek(struct source *source, uint64_t from, uint64_t to, uint64_t model);
const struct symbol *source_find_symbol(struct source *source, uint64_t address);
const struct symbol *source_find_object(struct source *source, uint64_t address);
const char *source_name_pointer(struct source *source, uint64_t address);
void source_note_symbols(const struct source *source, note_fn *note);
void source_forget_symbols(struct source *source);
bool source_wall_offset(const struct source *source, uint64_t *offset);
uint64_t source_page_size(const struct source *source);
void source_close(struct source *source);

/* The architecture that it was recorded on. */
static inline const struct arch *source_arch(const struct source *source)
{
	return syscall_table_arch(&source->syscalls);
}

/* Whether conditions have chosen some of its events. */
static inline bool source_is_partial(const struct source *source)
{
	return status_get(&source->status, "partial");
}

#endif
