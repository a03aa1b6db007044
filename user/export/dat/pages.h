/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Events as pages of the kernel's ring buffer. A trace.dat holds all the pages of one CPU before
 * those of the next, so they wait in a temporary file until the last event.
 */
#ifndef EXPORT_DAT_PAGES_H
#define EXPORT_DAT_PAGES_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/output.h"
#include "event/field.h"

/* The traced machine. */
struct dat_machine {
	bool is_big_endian; /* its byte order */
	unsigned int long_size; /* the bytes of its long: 4 or 8 */
};

/* Stores the low @size bytes of @value, and returns their end. */
static inline char *dat_store(const struct dat_machine *machine, char *at, uint64_t value,
			      size_t size)
{
	value = machine->is_big_endian ? htobe64(value) : htole64(value);
	return mempcpy(at, (char *)&value + (machine->is_big_endian ? sizeof(value) - size : 0),
		       size);
}

/* A size that arm64 kernels have. A page of 4 KiB could not hold a call with the longest path. */
#define DAT_PAGE_SIZE 16384
/* Leaves room for the page's header, the event's own, and a count of missed events. */
#define DAT_EVENT_MAX (DAT_PAGE_SIZE - 16 - 8 - 8)

/* The pages of every CPU. */
struct dat_pages {
	const struct dat_machine *machine; /* whose numbers they have */
	struct dat_ring *cpus; /* by number */
	uint32_t cpu_count;
	int spool; /* the temporary file, or a negative number */
	uint64_t slots; /* the places for a page that have been given out in it */
};

int dat_pages_init(struct dat_pages *pages, const struct dat_machine *machine, uint32_t cpu_count,
		   struct error *error);
int dat_pages_miss(struct dat_pages *pages, uint32_t cpu, uint64_t count, struct error *error);
int dat_pages_add(struct dat_pages *pages, uint32_t cpu, uint64_t time, struct bytes event,
		  struct error *error);
int dat_pages_finish(struct dat_pages *pages, struct error *error);
uint64_t dat_pages_size(const struct dat_pages *pages, uint32_t cpu);
int dat_pages_copy(const struct dat_pages *pages, struct output *out, struct error *error);
void dat_pages_release(struct dat_pages *pages);
void dat_pages_describe_page(const struct dat_machine *machine, FILE *file);
void dat_pages_describe_event(FILE *file);

#endif
