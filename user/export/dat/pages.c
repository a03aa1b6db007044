// SPDX-License-Identifier: GPL-2.0-only
/*
 * A page is a time of 64 bits, a long with the bytes that are in use, and events. Each event starts
 * with a word of 5 bits for its type or length and 27 for the time since the one before.
 */
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "export/dat/pages.h"
#include "export/exporter.h"

#define WORD sizeof(uint32_t)
#define TYPE_BITS 5
#define DELTA_BITS 27

/* The length is in the next word, and includes that word. */
#define TYPE_LONG 0
/* Up to this, the type is the length in words. */
#define TYPE_SHORT_MAX 28
#define TYPE_PADDING 29
/* The next word has the upper bits of a longer time. */
#define TYPE_TIME_EXTEND 30

/* Flags beside the bytes in use: events are missing before the page; a long after counts them. */
#define MISSED_EVENTS (1U << 31)
#define MISSED_STORED (1U << 30)

/* A page in the temporary file. */
struct slot {
	uint64_t next; /* the slot of its CPU's next page, if there is one */
	char page[DAT_PAGE_SIZE];
};

/* One CPU's pages. */
struct dat_ring {
	struct slot *open; /* the page being filled; NULL before the first event */
	size_t used; /* its bytes of events */
	uint64_t time; /* that of the last of them */
	bool has_missed; /* whether events are missing before it */
	uint64_t missed;
	uint64_t first; /* the slot of the first page */
	uint64_t count; /* the pages in the temporary file */
};

static size_t header_size(const struct dat_machine *machine)
{
	return sizeof(uint64_t) + machine->long_size;
}

static int spool_failed(int code, struct error *error)
{
	return error_set(error, code, "the temporary file: %m; set TMPDIR to a folder with room");
}

/* Returns 0 or a negative errno; @pages is to be released in either case. */
int dat_pages_init(struct dat_pages *pages, const struct dat_machine *machine, uint32_t cpu_count,
		   struct error *error)
{
	*pages = (struct dat_pages){ .machine = machine, .spool = export_spool(error) };
	if (pages->spool < 0)
		return pages->spool;
	pages->cpus = calloc(cpu_count + 1, sizeof(*pages->cpus));
	if (!pages->cpus)
		return error_no_memory(error);
	pages->cpu_count = cpu_count;
	return 0;
}

static int write_slot(int fd, const struct slot *slot, uint64_t number)
{
	for (size_t done = 0; done < sizeof(*slot);) {
		ssize_t got = pwrite(fd, (const char *)slot + done, sizeof(*slot) - done,
				     number * sizeof(*slot) + done);

		if (got < 0)
			return -errno;
		done += got;
	}
	return 0;
}

/* While a page is open, its "next" is its own slot. */
static int close_page(struct dat_pages *pages, struct dat_ring *cpu, struct error *error)
{
	const struct dat_machine *machine = pages->machine;
	uint64_t commit = cpu->used, number;
	char *page, *end;
	int err;

	if (!cpu->used)
		return 0;
	page = cpu->open->page;
	end = page + header_size(machine) + cpu->used;
	memset(end, 0, page + DAT_PAGE_SIZE - end);
	if (cpu->has_missed)
		commit |= MISSED_EVENTS;
	/* Readers keep the count in an int. */
	if (cpu->has_missed && cpu->missed && cpu->missed <= INT_MAX) {
		commit |= MISSED_STORED;
		dat_store(machine, end, cpu->missed, machine->long_size);
	}
	dat_store(machine, page + sizeof(uint64_t), commit, machine->long_size);

	number = cpu->open->next;
	cpu->open->next = pages->slots++;
	cpu->used = 0;
	cpu->has_missed = false;
	cpu->count++;
	err = write_slot(pages->spool, cpu->open, number);
	return err ? spool_failed(err, error) : 0;
}

/* Puts a loss of @count events, or 0 if unknown, before a CPU's next. Returns 0 or -errno. */
int dat_pages_miss(struct dat_pages *pages, uint32_t cpu, uint64_t count, struct error *error)
{
	int err = close_page(pages, &pages->cpus[cpu], error);

	pages->cpus[cpu].has_missed = true;
	pages->cpus[cpu].missed = count;
	return err;
}

static char *store_head(const struct dat_machine *machine, char *at, uint32_t type, uint64_t delta)
{
	delta &= (1U << DELTA_BITS) - 1;
	return dat_store(machine, at,
			 machine->is_big_endian ? type << DELTA_BITS | delta :
						  delta << TYPE_BITS | type,
			 WORD);
}

/* A time that goes back, or too far ahead for an extension, can only be that of a new page. */
static bool fits(const struct dat_machine *machine, const struct dat_ring *cpu, uint64_t time,
		 size_t size)
{
	const uint64_t delta = time - cpu->time;

	size += size > TYPE_SHORT_MAX * WORD ? 2 * WORD : WORD;
	size += delta >> DELTA_BITS ? 2 * WORD : 0;
	size += cpu->has_missed ? machine->long_size : 0;
	return time >= cpu->time && delta >> DELTA_BITS <= UINT32_MAX &&
	       header_size(machine) + cpu->used + size <= DAT_PAGE_SIZE;
}

static void append(const struct dat_machine *machine, struct dat_ring *cpu, uint64_t time,
		   struct bytes event)
{
	char *start = cpu->open->page + header_size(machine), *at = start + cpu->used;
	const size_t size = roundup(event.size, WORD);
	uint64_t delta = cpu->used ? time - cpu->time : 0;

	if (!cpu->used)
		dat_store(machine, cpu->open->page, time, sizeof(time));
	if (delta >> DELTA_BITS) {
		at = store_head(machine, at, TYPE_TIME_EXTEND, delta);
		at = dat_store(machine, at, delta >> DELTA_BITS, WORD);
		delta = 0;
	}
	if (size > TYPE_SHORT_MAX * WORD)
		at = dat_store(machine, store_head(machine, at, TYPE_LONG, delta), size + WORD,
			       WORD);
	else
		at = store_head(machine, at, size / WORD, delta);
	memset(mempcpy(at, event.data, event.size), 0, size - event.size);
	cpu->used = at + size - start;
	cpu->time = time;
}

/* Takes an event of 1 to DAT_EVENT_MAX bytes. Returns 0 or a negative errno. */
int dat_pages_add(struct dat_pages *pages, uint32_t cpu, uint64_t time, struct bytes event,
		  struct error *error)
{
	struct dat_ring *state = &pages->cpus[cpu];
	int err = 0;

	if (!state->open) {
		state->open = malloc(sizeof(*state->open));
		if (!state->open)
			return error_no_memory(error);
		state->first = pages->slots++;
		state->open->next = state->first;
	}
	if (!fits(pages->machine, state, time, roundup(event.size, WORD)))
		err = close_page(pages, state, error);
	if (!err)
		append(pages->machine, state, time, event);
	return err;
}

/* Closes every CPU's last page. Returns 0 or a negative errno. */
int dat_pages_finish(struct dat_pages *pages, struct error *error)
{
	int err = 0;

	for (uint32_t cpu = 0; !err && cpu < pages->cpu_count; cpu++)
		err = close_page(pages, &pages->cpus[cpu], error);
	return err;
}

/* Returns the bytes of a CPU's pages, once they are finished. */
uint64_t dat_pages_size(const struct dat_pages *pages, uint32_t cpu)
{
	return pages->cpus[cpu].count * DAT_PAGE_SIZE;
}

/* Writes the finished pages of each CPU in turn. Returns 0 or a negative errno. */
int dat_pages_copy(const struct dat_pages *pages, struct output *out, struct error *error)
{
	for (const struct dat_ring *cpu = pages->cpus; cpu < pages->cpus + pages->cpu_count;
	     cpu++) {
		struct slot *slot = cpu->open;

		for (uint64_t i = 0; i < cpu->count && !out->error; i++) {
			ssize_t got = pread(pages->spool, slot, sizeof(*slot),
					    (i ? slot->next : cpu->first) * sizeof(*slot));

			if (got != sizeof(*slot))
				return spool_failed(got < 0 ? -errno : -EIO, error);
			output_bytes(out, slot->page, DAT_PAGE_SIZE);
		}
	}
	return 0;
}

void dat_pages_release(struct dat_pages *pages)
{
	for (uint32_t cpu = 0; cpu < pages->cpu_count; cpu++)
		free(pages->cpus[cpu].open);
	free(pages->cpus);
	if (pages->spool >= 0)
		close(pages->spool);
}

/* Writes what tracefs has in events/header_page. */
void dat_pages_describe_page(const struct dat_machine *machine, FILE *file)
{
	fprintf(file,
		"\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
		"\tfield: local_t commit;\toffset:8;\tsize:%u;\tsigned:1;\n"
		"\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
		"\tfield: char data;\toffset:%zu;\tsize:%zu;\tsigned:1;\n",
		machine->long_size, header_size(machine), DAT_PAGE_SIZE - header_size(machine));
}

/* Writes what tracefs has in events/header_event. */
void dat_pages_describe_event(FILE *file)
{
	fprintf(file,
		"# compressed entry header\n"
		"\ttype_len    : %4d bits\n"
		"\ttime_delta  : %4d bits\n"
		"\tarray       :   32 bits\n\n"
		"\tpadding     : type == %d\n"
		"\ttime_extend : type == %d\n"
		"\tdata max type_len  == %d\n",
		TYPE_BITS, DELTA_BITS, TYPE_PADDING, TYPE_TIME_EXTEND, TYPE_SHORT_MAX);
}
