/* SPDX-License-Identifier: GPL-2.0-only */
/* What a trace tells of a table of descriptors. To know less is always safe. */
#ifndef TIMELINE_FD_TABLE_H
#define TIMELINE_FD_TABLE_H

#include "event/field.h"

/* Limits on memory: descriptors beyond them go unnamed. */
#define FD_TABLE_MAX 65536
#define FD_SLOTS_MAX (1 << 20)

/* What descriptors refer to. */
struct open_file {
	size_t references;
	char protocol[8]; /* for a socket, its name without an address; else empty */
	size_t size; /* the length of @name */
	char *name; /* untrusted bytes */
};

struct fd_slot {
	struct open_file *file; /* NULL if it is unknown or closed */
	uint64_t changed; /* the sequence of the last event that set it */
	/* That of the last to close it while unknown, as during another thread's open. */
	uint64_t closed_unknown;
	bool closes_on_exec; /* true if that is not known */
};

/* The descriptors of the tasks that share them. */
struct fd_table {
	size_t references;
	uint64_t since; /* the sequence of the event at which it was made */
	bool is_blind; /* whether descriptors may change without a syscall, so that none is named */
	size_t *slots_used; /* the count of slots in all tables */
	size_t count;
	struct fd_slot *slots; /* by descriptor */
};

struct open_file *open_file_create(struct bytes start, const char *joint, struct bytes end);
bool open_file_rename(struct open_file *file, struct bytes start, const char *joint,
		      struct bytes end);
void open_file_put(struct open_file *file);

struct fd_table *fd_table_create(size_t *slots_used, uint64_t now);
bool fd_table_make_room(struct fd_table *table, uint32_t fd);
void fd_table_inherit(struct fd_table *table, const struct fd_table *from, uint64_t before,
		      bool is_exec);
void fd_table_install(struct fd_table *table, uint32_t fd, struct fd_slot slot, uint64_t entered);
void fd_table_close(struct fd_table *table, uint32_t first, uint32_t last, uint64_t now);
void fd_table_flag(struct fd_table *table, uint32_t first, uint32_t last, bool closes_on_exec);
void fd_table_put(struct fd_table *table);

static inline struct open_file *fd_table_find(const struct fd_table *table, uint32_t fd)
{
	return table && !table->is_blind && fd < table->count ? table->slots[fd].file : NULL;
}

static inline struct open_file *open_file_get(struct open_file *file)
{
	if (file)
		file->references++;
	return file;
}

#endif
