// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "analysis/resources/disks.h"
#include "base/array.h"

#define SECTOR_SIZE 512
#define DISKS_MAX 16384
/* Without its completions, a recording would have every request in flight for ever. */
#define IN_FLIGHT_MAX 262144

struct request_key {
	uint64_t device;
	uint64_t sector;
};

/* The requests in flight for one sector. Flushes all have the same, so there may be several. */
struct sector_requests {
	struct request_key key;
	struct disk *disk;
	struct sample *issues;
	size_t count;
};

static void advance(struct disk *disk, const struct pass *pass, uint64_t now)
{
	const uint64_t ns = disk->in_flight ? window_overlap(pass, disk->since, now) : 0;

	disk->busy += ns;
	disk->queued += ns * disk->in_flight;
	disk->since = MAX(disk->since, now);
}

/* Forgets the requests in flight; with a @pass, they count until the event before. */
static void drop_requests(struct disks *disks, const struct pass *pass)
{
	map_for_each(struct sector_requests, requests, &disks->sectors) {
		if (pass)
			advance(requests->disk, pass, disks->previous);
		requests->disk->in_flight -= requests->count;
		free(requests->issues);
	}
	map_release(&disks->sectors);
	disks->in_flight = 0;
}

static int issue(struct disks *disks, struct disk *disk, const struct request_key *key,
		 const struct event *event)
{
	struct sector_requests *requests;

	if (disks->in_flight == IN_FLIGHT_MAX)
		return 0;
	requests = map_get_row(&disks->sectors, struct sector_requests, key);
	if (!requests)
		return -ENOMEM;
	requests->disk = disk;
	if (array_reserve(requests->issues, requests->count + 1))
		return -ENOMEM;
	requests->issues[requests->count++] = (struct sample){ event->time,
							       .tid = event->task->tid };
	disk->in_flight++;
	disks->in_flight++;
	return 0;
}

/* A request that is put back will be issued again. */
static int take_back(struct disks *disks, struct disk *disk, const struct request_key *key,
		     const struct pass *pass, const struct event *event)
{
	const bool counts = event->type->kind == EVENT_BLOCK_COMPLETE && pass->passes;
	struct sector_requests *requests = map_find(&disks->sectors, key, sizeof(*key));
	struct sample sample;

	disk->errors += counts && event_number(event, ROLE_RESULT);
	if (!requests)
		return 0;
	sample = requests->issues[--requests->count];
	sample.duration = event->time - MIN(sample.start, event->time);
	if (!requests->count) {
		free(requests->issues);
		map_remove(&disks->sectors, requests);
	}
	disks->in_flight--;
	disk->in_flight--;
	if (!counts)
		return 0;
	disk->bytes += (uint64_t)event_number(event, ROLE_COUNT) * SECTOR_SIZE;
	return histogram_add(&disk->requests, &sample);
}

/* To be given every event, whether or not it passes the filters. Returns 0 or -ENOMEM. */
int disks_see(struct disks *disks, const struct pass *pass, const struct event *event)
{
	const enum event_kind kind = event->type->kind;
	const bool is_clear = pass->last_gap != event->sequence;
	struct request_key key;
	struct disk *disk;

	if (!is_clear)
		drop_requests(disks, pass);
	disks->previous = event->time;
	if ((kind != EVENT_BLOCK_ISSUE && kind != EVENT_BLOCK_REQUEUE &&
	     kind != EVENT_BLOCK_COMPLETE) ||
	    disks->disks.count == DISKS_MAX)
		return 0;
	key.device = event_number(event, ROLE_NUMBER);
	key.sector = event_number(event, ROLE_ADDRESS);
	/* A flush has no sector, which is 0 at its issue and -1 at its completion. */
	if (key.sector == UINT64_MAX)
		key.sector = 0;
	disk = map_get_row(&disks->disks, struct disk, &key.device);
	if (!disk)
		return -ENOMEM;
	advance(disk, pass, event->time);
	if (kind == EVENT_BLOCK_ISSUE)
		return is_clear ? issue(disks, disk, &key, event) : 0;
	return take_back(disks, disk, &key, pass, event);
}

static int compare_disks(const void *left, const void *right)
{
	const struct disk *a = left, *b = right;

	return cmp_int(b->busy, a->busy);
}

void disks_finish(struct disks *disks, const struct pass *pass)
{
	drop_requests(disks, pass);
	map_sort(&disks->disks, compare_disks);
}

void disks_release(struct disks *disks)
{
	drop_requests(disks, NULL);
	map_for_each(struct disk, disk, &disks->disks)
		histogram_release(&disk->requests);
	map_release(&disks->disks);
}
