// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "analysis/pass.h"
#include "analysis/resources/disks.h"

#define SECTOR_SIZE 512
#define DISKS_MAX 16384
/* Without its completions, a recording would have every request in flight for ever. */
#define IN_FLIGHT_MAX 262144

struct request_key {
	uint64_t device;
	uint64_t sector;
};

struct disk_request {
	struct request_key key;
	struct disk *disk;
	uint64_t start;
	int32_t tid;
	UT_hash_handle hh;
};

void disks_init(struct disks *disks)
{
	*disks = (struct disks){};
	disks->disks = TALLY_OF(struct disk);
}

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
	struct disk_request *request = disks->requests, *next;

	HASH_CLEAR(hh, disks->requests);
	for (; request; request = next) {
		next = request->hh.next;
		if (pass)
			advance(request->disk, pass, disks->previous);
		request->disk->in_flight--;
		free(request);
	}
}

static int issue(struct disks *disks, struct disk *disk, const struct request_key *key,
		 const struct event *event)
{
	struct disk_request *request;

	if (HASH_COUNT(disks->requests) == IN_FLIGHT_MAX)
		return 0;
	request = malloc(sizeof(*request));
	if (!request)
		return -ENOMEM;
	*request = (struct disk_request){ *key, disk, event->time, .tid = event->task->tid };
	HASH_ADD(hh, disks->requests, key, sizeof(*key), request);
	if (!request->hh.tbl) {
		free(request);
		return -ENOMEM;
	}
	disk->in_flight++;
	return 0;
}

/* A request that is put back will be issued again. */
static int take_back(struct disks *disks, struct disk *disk, const struct request_key *key,
		     const struct pass *pass, const struct event *event)
{
	const bool counts = event->type->kind == EVENT_BLOCK_COMPLETE && pass->passes;
	struct disk_request *request;
	struct sample sample;

	disk->errors += counts && event_number(event, ROLE_RESULT);
	HASH_FIND(hh, disks->requests, key, sizeof(*key), request);
	if (!request)
		return 0;
	sample = (struct sample){ request->start, event->time - MIN(request->start, event->time),
				  .tid = request->tid };
	HASH_DEL(disks->requests, request);
	free(request);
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
	memset(&key, 0, sizeof(key));
	key.device = event_number(event, ROLE_NUMBER);
	key.sector = event_number(event, ROLE_ADDRESS);
	/* A flush has no sector, which is 0 at its issue and -1 at its completion. */
	if (key.sector == UINT64_MAX)
		key.sector = 0;
	disk = tally_get(&disks->disks, &key.device);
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

	return tally_rising(b->busy, a->busy);
}

void disks_finish(struct disks *disks, const struct pass *pass)
{
	drop_requests(disks, pass);
	tally_sort(&disks->disks, compare_disks);
}

void disks_release(struct disks *disks)
{
	drop_requests(disks, NULL);
	for (size_t i = 0; i < disks->disks.count; i++)
		histogram_release(&((struct disk *)disks->disks.rows[i])->requests);
	tally_release(&disks->disks);
}
