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

/**
 * struct dat_format - one type of event
 * @system: its system
 * @text: its tracefs format
 */
struct dat_format {
	char system[DAT_NAME_SIZE];
	char text[];
};

/**
 * struct dat_header - all zero is an empty one; its strings are untrusted, and may be NULL
 * @version: 6 or 7
 * @is_big_endian: the traced machine's byte order
 * @is_compressed: whether any of its events are
 * @user_long_size: the bytes of a long in the recorder
 * @long_size: those in the kernel
 * @page_size: the bytes in a page of events; the most, if its instances differ
 * @least_page_size: the least, likewise
 * @cpu_count: the machine's CPUs
 * @formats: for each of the DAT_IDS, its format or NULL
 * @kallsyms: the kernel's symbols
 * @printk: its constant strings
 * @cmdlines: the last names of its tasks
 * @uname: its system, host, release and machine
 * @stats: the counters of each CPU's buffer, those of an instance after a line "Buffer: NAME"
 * @carried: what an export of ours adds; see source/dat/carried.h
 * @carried_size: its bytes
 * @clock: the name of the trace clock, or empty
 * @has_mixed_clocks: whether its instances differ in that
 * @has_date: whether times are moved to those of the wall clock
 * @has_tsc_rate: whether cycles are converted to ns
 */
struct dat_header {
	unsigned int version;
	bool is_big_endian;
	bool is_compressed;
	unsigned int user_long_size;
	unsigned int long_size;
	uint32_t page_size;
	uint32_t least_page_size;
	uint32_t cpu_count;
	struct dat_format **formats;
	char *kallsyms;
	char *printk;
	char *cmdlines;
	char *uname;
	char *stats;
	char *carried;
	size_t carried_size;
	char clock[DAT_NAME_SIZE];
	bool has_mixed_clocks;
	bool has_date;
	bool has_tsc_rate;
};

int dat_header_read(struct dat_header *header, const char *path, struct error *error);
void dat_header_release(struct dat_header *header);

#endif
