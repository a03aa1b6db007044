/* SPDX-License-Identifier: GPL-2.0-only */
/* A copy of each ring, which the module takes when its file is opened. */
#ifndef SOURCE_DEBUGFS_SNAPSHOT_H
#define SOURCE_DEBUGFS_SNAPSHOT_H

#include <sys/types.h>

#include <ktracer/ring.h>

#include "source/source.h"

/**
 * struct snapshot - one ring's copy
 * @cpu: whose ring it is
 * @fd: its file
 * @is_shared: whether that is "snapshot", which has every ring and which the first closes
 * @offset: of what to read next
 * @header: its start
 * @left: bytes of records not read yet
 * @buffer: holds the latest block
 */
struct snapshot {
	uint32_t cpu;
	int fd;
	bool is_shared;
	off_t offset;
	struct ktracer_snapshot header;
	uint64_t left;
	void *buffer;
};

/**
 * struct snapshots - all zero is an empty set
 * @rings: by rising CPU
 * @count: how many
 */
struct snapshots {
	struct snapshot *rings;
	size_t count;
};

int snapshots_take(struct snapshots *set, int folder, struct error *error);
void snapshots_release(struct snapshots *set);
int snapshot_read(struct snapshot *ring, struct block *block, struct error *error);

#endif
