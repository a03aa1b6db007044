/* SPDX-License-Identifier: GPL-2.0-only */
/* A copy of each ring, which the module takes when its file is opened. */
#ifndef SOURCE_DEBUGFS_SNAPSHOT_H
#define SOURCE_DEBUGFS_SNAPSHOT_H

#include <sys/types.h>

#include <ktracer/ring.h>

#include "source/source.h"

/* One ring's copy. */
struct snapshot {
	uint32_t cpu; /* whose ring it is */
	int fd; /* its file */
	/* Whether that is "snapshot", which has every ring and which the first closes. */
	bool is_shared;
	off_t offset; /* of what to read next */
	struct ktracer_snapshot header; /* its start */
	uint64_t left; /* bytes of records not read yet */
	void *buffer; /* holds the latest block */
};

/* All zero is an empty set. */
struct snapshots {
	struct snapshot *rings; /* by rising CPU */
	size_t count;
};

int snapshots_take(struct snapshots *set, int folder, struct error *error);
void snapshots_release(struct snapshots *set);
int snapshot_read(struct snapshot *ring, struct block *block, struct error *error);

#endif
