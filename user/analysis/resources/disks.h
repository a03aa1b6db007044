/* SPDX-License-Identifier: GPL-2.0-only */
/* The requests of each block device, from their issue to the driver until their completion. */
#ifndef ANALYSIS_RESOURCES_DISKS_H
#define ANALYSIS_RESOURCES_DISKS_H

#include "analysis/latency/histogram.h"
#include "analysis/pass.h"
#include "analysis/tally.h"

#define DISK_MINOR_BITS 20

/**
 * struct disk - one device
 * @key: its number, as the kernel keeps it
 * @requests: those whose completion passes the filters
 * @bytes: what they moved
 * @errors: completions with an error, whether or not their issue was seen
 * @busy: the ns in which it had a request, whoever's it was
 * @queued: the sum over those ns of the requests that it had
 * @in_flight: how many it has now
 * @since: when that last changed
 */
struct disk {
	uint64_t key;
	struct histogram requests;
	uint64_t bytes;
	uint64_t errors;
	uint64_t busy;
	uint64_t queued;
	uint64_t in_flight;
	uint64_t since;
};

struct disk_request;

/**
 * struct disks - those of one pass
 * @disks: rows of struct disk; once finished, by falling busy time
 * @requests: those in flight, by device and sector
 * @previous: the time of the event before
 */
struct disks {
	struct tally disks;
	struct disk_request *requests;
	uint64_t previous;
};

void disks_init(struct disks *disks);
int disks_see(struct disks *disks, const struct pass *pass, const struct event *event);
void disks_finish(struct disks *disks, const struct pass *pass);
void disks_release(struct disks *disks);

#endif
