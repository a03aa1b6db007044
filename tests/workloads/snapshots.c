// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: snapshots FILE COUNT
 *
 * Checks snapshots of the ring in FILE, in which one flood is writing, until COUNT of them have
 * held new calls after a wrap. It shares no code with the reader, which steps over damage.
 */
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include <ktracer/clock.h>
#include <ktracer/record.h>
#include <ktracer/ring.h>

#include "argument.h"
#include "flood.h"

#define MAX_RECORDS 32768

union event {
	struct ktracer_header header;
	struct ktracer_lost lost;
	struct {
		struct ktracer_header header;
		int32_t nr;
		uint32_t abi;
		uint64_t args[6];
		uint32_t path;
		uint32_t data;
	} call;
	char bytes[KTRACER_EVENT_MAX + KTRACER_RECORD_SIZE];
};

static struct {
	struct ktracer_snapshot head;
	union ktracer_record records[MAX_RECORDS];
} snapshot;

static void take(const char *path)
{
	int fd = open(path, O_RDONLY);
	size_t size = 0;
	ssize_t got;

	if (fd < 0)
		err(1, "%s", path);
	while ((got = read(fd, (char *)&snapshot + size, sizeof(snapshot) - size)) > 0)
		size += got;
	if (got < 0)
		err(1, "%s", path);
	close(fd);
	if (snapshot.head.magic != KTRACER_SNAPSHOT_MAGIC)
		errx(1, "%s: not a snapshot", path);
	if (size != sizeof(snapshot.head) + snapshot.head.size || size % KTRACER_RECORD_SIZE)
		errx(1, "%zu bytes read for %llu of records", size, snapshot.head.size);
}

/* Joins the event at record *next, steps past it, and returns its size. */
static size_t join(union event *event, size_t *next)
{
	size_t end = snapshot.head.size / KTRACER_RECORD_SIZE, first = (*next)++;
	size_t joined = KTRACER_RECORD_SIZE, size = KTRACER_RECORD_SIZE;

	memcpy(event, &snapshot.records[first], KTRACER_RECORD_SIZE);
	if (event->header.type == KTRACER_TYPE_EXTENSION)
		errx(1, "record %zu: an extension of no event", first);

	for (; *next < end; ++*next) {
		const struct ktracer_extension *more = &snapshot.records[*next].extension;

		if (more->type != KTRACER_TYPE_EXTENSION)
			break;
		if (more->index == 1)
			size = more->size;
		if (more->index != *next - first || more->size != size || joined >= size ||
		    size > KTRACER_EVENT_MAX)
			errx(1, "record %zu: an extension of another event", *next);
		memcpy(event->bytes + joined, more->payload, sizeof(more->payload));
		joined += sizeof(more->payload);
	}
	if (joined < size)
		errx(1, "record %zu: only %zu of %zu bytes", first, joined, size);
	return size;
}

static bool goes_back(uint64_t earlier, uint64_t later)
{
	return !((earlier ^ later) & KTRACER_TIME_NS) && later < earlier;
}

/* Returns the serial number after that of the last call, or 0 if there is no call. */
static uint64_t check(void)
{
	const struct ktracer_snapshot *head = &snapshot.head;
	uint64_t events = 0, serial = 0, time = 0;
	static union event event;

	for (size_t next = 0; next < head->size / KTRACER_RECORD_SIZE;) {
		size_t first = next, size = join(&event, &next);

		if (goes_back(time, event.header.time))
			errx(1, "record %zu: time goes back", first);
		time = event.header.time;
		events += event.header.type == KTRACER_TYPE_LOST ? event.lost.count : 1;
		if (size != sizeof(event.call) || event.call.nr != FLOOD_SYSCALL)
			continue;

		if (serial && event.call.args[1] != serial)
			errx(1, "record %zu: call %lu where %lu was due", first, event.call.args[1],
			     serial);
		serial = event.call.args[1];
		for (int index = 0; index < 6; index++)
			if (event.call.args[index] != flood_argument(serial, index))
				errx(1, "record %zu: argument %d is another call's", first, index);
		serial++;
	}
	if (head->overwritten + events + head->pending != head->written)
		errx(1, "%llu overwritten, %lu recorded and %llu pending, but %llu written",
		     head->overwritten, events, head->pending, head->written);
	return serial;
}

int main(int argc, char **argv)
{
	long count = argument(argc, argv, 2);
	uint64_t newest = 0;

	while (count > 0) {
		uint64_t serial;

		take(argv[1]);
		serial = check();
		if (serial > newest && snapshot.head.overwritten) {
			newest = serial;
			count--;
		}
	}
	return 0;
}
