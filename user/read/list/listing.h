/* SPDX-License-Identifier: GPL-2.0-only */
/* The rows of --list, as text or JSON, and those who supply them. */
#ifndef READ_LIST_LISTING_H
#define READ_LIST_LISTING_H

#include "base/error.h"
#include "base/output.h"

#define LISTING_WARNINGS 4

/**
 * struct listing - a list being printed
 * @out: the output
 * @json: whether it is for programs
 * @rows: how many have been printed
 * @unread: why parts of it are missing
 * @unread_count: how many
 */
struct listing {
	struct output *out;
	bool json;
	size_t rows;
	struct error unread[LISTING_WARNINGS];
	size_t unread_count;
};

void listing_start_row(struct listing *listing, const char *kind, const char *name, const char *key,
		       const char *detail);
void listing_end_row(struct listing *listing);
void listing_row(struct listing *listing, const char *kind, const char *name, const char *key,
		 const char *detail);
void listing_miss(struct listing *listing, const char *what, const char *cause);
void listing_finish(struct listing *listing);

/* In list_events.c */
void list_overview(struct listing *listing);
void list_groups(struct listing *listing, const char *glob);
void list_syscalls(struct listing *listing, const char *glob);
void list_trace_events(struct listing *listing, const char *glob);

/* In list_counters.c */
void list_counters(struct listing *listing, const char *pattern);

/* In list_kernel.c and list_program.c. @kind is how the rows are to start, such as "kprobe". */
void list_kernel_functions(struct listing *listing, const char *kind, const char *glob);
int list_user_functions(struct listing *listing, const char *kind, const char *text,
			struct error *error);

#endif
