/* SPDX-License-Identifier: GPL-2.0-only */
/* Which file each task had at each address, at each time. Changes may be added in any order. */
#ifndef CAPTURE_STACKS_MAPPINGS_H
#define CAPTURE_STACKS_MAPPINGS_H

#include "symbols/image.h"

/**
 * struct region - executable memory of a process, as the kernel reports it
 * @pid: the process
 * @start: its first address
 * @end: the one after its last
 * @offset: where in the file it starts
 * @device: the file's; with @inode, 0 if there is no file
 * @inode: the file's
 * @path: in the process's mount namespace; or a name such as "[vdso]"
 * @mapped: when it was mapped, in ns of CLOCK_MONOTONIC; 0 if unknown
 */
struct region {
	int32_t pid;
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	dev_t device;
	uint64_t inode;
	const char *path;
	uint64_t mapped;
};

/**
 * struct images - all zero is an empty set
 * @all: the list of them
 * @latest: the one that each file now has
 */
struct images {
	struct image *all;
	struct image_entry *latest;
};

struct image *images_get(struct images *images, const struct region *region);
void images_release(struct images *images);

/**
 * enum change_kind - what happened to a task's memory
 * @CHANGE_MAP: it mapped code
 * @CHANGE_RESET: nothing from before holds: it ran a new program, or is about to be listed anew
 * @CHANGE_FORK: it began, with a copy of another's memory
 * @CHANGE_THREAD: it began, and shares another's
 */
enum change_kind {
	CHANGE_MAP,
	CHANGE_RESET,
	CHANGE_FORK,
	CHANGE_THREAD,
};

/**
 * struct change - one step in a task's history
 * @time: in ns of CLOCK_MONOTONIC
 * @kind: what happened
 * @other: for a beginning, the process whose memory it has
 * @start: for CHANGE_MAP, the first address
 * @end: the one after the last
 * @offset: that of @start in the file
 * @image: the file
 */
struct change {
	uint64_t time;
	enum change_kind kind;
	int32_t other;
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	struct image *image;
};

/**
 * struct mappings - all zero knows of none
 * @images: the files
 * @histories: the changes, by tid
 * @change_count: how many in all
 * @gaps: the spans of time in which changes were missed
 * @gap_count: how many
 * @blind_from: from when a change may be missing for want of memory; 0 if none is
 * @aged: when mappings_age() last listed all the processes, or 0
 * @aged_count: @change_count just after that
 */
struct mappings {
	struct images images;
	struct history *histories;
	size_t change_count;
	struct gap *gaps;
	size_t gap_count;
	uint64_t blind_from;
	uint64_t aged;
	size_t aged_count;
};

void mappings_add(struct mappings *mappings, int32_t tid, const struct change *change);
void mappings_add_region(struct mappings *mappings, const struct region *region, uint64_t time);
void mappings_add_gap(struct mappings *mappings, uint64_t from, uint64_t to);
void mappings_scan(struct mappings *mappings, int32_t pid, uint64_t time);
void mappings_scan_all(struct mappings *mappings, uint64_t time);
void mappings_age(struct mappings *mappings, uint64_t now);
const struct change *mappings_find(const struct mappings *mappings, int32_t tid, uint64_t time,
				   uint64_t address);
void mappings_release(struct mappings *mappings);

#endif
