/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The texts in a trace.dat's header, as trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5) lay them out.
 * libtracecmd reads them too, but its interface gives none of them back.
 */
#ifndef SOURCE_DAT_HEADER_H
#define SOURCE_DAT_HEADER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "source/dat/layout.h"

#define DAT_CPUS_MAX 8192
#define DAT_IDS 65536
#define DAT_NAME_SIZE 256

/* One type of event. */
struct dat_format {
	char system[DAT_NAME_SIZE];
	char text[]; /* its tracefs format */
};

/* All zero is an empty one; its strings are untrusted, and may be NULL. */
struct dat_header {
	unsigned int version; /* 6 or 7 */
	bool is_big_endian; /* the traced machine's byte order */
	bool is_compressed; /* whether any of its events are */
	unsigned int user_long_size; /* the bytes of a long in the recorder */
	unsigned int long_size; /* those in the kernel */
	uint32_t page_size; /* the bytes in a page of events; the most, if its instances differ */
	uint32_t least_page_size; /* the least, likewise */
	uint32_t cpu_count; /* the machine's CPUs */
	struct dat_format **formats; /* for each of the DAT_IDS, its format or NULL */
	unsigned int id_end; /* above every ID that has a format */
	char *kallsyms; /* the kernel's symbols */
	char *printk; /* its constant strings */
	char *cmdlines; /* the last names of its tasks */
	char *uname; /* its system, host, release and machine */
	/* The counters of each CPU's buffer, those of an instance after a line "Buffer: NAME". */
	char *stats;
	char *carried; /* what an export of ours adds; see source/dat/carried.h */
	size_t carried_size;
	char clock[DAT_NAME_SIZE]; /* the name of the trace clock, or empty */
	bool has_mixed_clocks; /* whether its instances differ in that */
	bool has_other_boot; /* whether an instance was written before the last boot */
	/* Version 6's table of CPUs, or the end of version 7's first options; else 0. */
	uint64_t events_at;
	uint64_t *instances; /* in version 6, where the content of each one's option is */
	size_t instance_count;
	bool is_cut; /* whether reading it failed at the end of the file */
	bool has_date; /* whether times are moved to those of the wall clock */
	bool has_tsc_rate; /* whether cycles are converted to ns */
};

int dat_header_read(struct dat_header *header, const char *path, struct error *error);
void dat_header_release(struct dat_header *header);
const char *dat_parse_string(const char *line, unsigned long long *address);

#endif
