/* SPDX-License-Identifier: GPL-2.0-only */
/* Which file each task had at each address, at each time. Changes may be added in any order. */
#ifndef CAPTURE_STACKS_MAPPINGS_H
#define CAPTURE_STACKS_MAPPINGS_H

#include "base/map.h"
#include "symbols/image.h"

/* Executable memory of a process, as the kernel reports it. */
struct region {
	int32_t pid;
	uint64_t start;
	uint64_t end; /* The address after its last. */
	uint64_t offset; /* Where in the file it starts. */
	dev_t device;
	uint64_t inode; /* 0 if there is no file. */
	const char *path; /* In the process's mount namespace; or a name such as "[vdso]". */
	uint64_t mapped; /* When, in ns of CLOCK_MONOTONIC; 0 if unknown. */
};

/* What happened to a task's memory. */
enum change_kind {
	CHANGE_MAP, /* It mapped code. */
	CHANGE_RESET, /* Nothing older holds: it ran a new program, or is being listed anew. */
	CHANGE_FORK, /* It began, with a copy of another's memory. */
	CHANGE_THREAD, /* It began, and shares another's memory. */
};

struct change {
	uint64_t time; /* In ns of CLOCK_MONOTONIC. */
	enum change_kind kind;
	int32_t other; /* For a beginning, the process whose memory it has. */
	uint64_t start; /* This and the rest are for CHANGE_MAP, as in struct region. */
	uint64_t end;
	uint64_t offset;
	struct image *image;
	bool is_program; /* The text of the process's own program. */
};

/* All zero is an empty one. */
struct mappings {
	struct image *images; /* The list of all. */
	struct map latest_images; /* The one that each file has now. */
	struct map histories; /* By tid. */
	size_t change_count;
	struct gap *gaps; /* The spans of time in which changes were missed. */
	size_t gap_count;
	uint64_t blind_from; /* From then on a change may be missing for want of memory; or 0. */
	uint64_t aged; /* When mappings_age() last listed all the processes, or 0. */
	size_t aged_count; /* The count of changes just after that. */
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
