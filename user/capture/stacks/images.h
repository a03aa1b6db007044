/* SPDX-License-Identifier: GPL-2.0-only */
/* Getting hold of the files that processes map, while that is still possible. */
#ifndef CAPTURE_STACKS_IMAGES_H
#define CAPTURE_STACKS_IMAGES_H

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

#endif
