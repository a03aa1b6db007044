/* SPDX-License-Identifier: GPL-2.0-only */
/* The per_cpu files: a copy of each ring, which the module takes when its file is opened. */
#ifndef SOURCE_SNAPSHOT_H
#define SOURCE_SNAPSHOT_H

#include <ktracer/ring.h>

#include "source/source.h"

/**
 * struct snapshot - one ring's file
 * @cpu: whose ring it is
 * @fd: the file
 * @header: its start
 * @left: bytes of records not read yet
 * @buffer: holds the latest block
 */
struct snapshot {
	uint32_t cpu;
	int fd;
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
