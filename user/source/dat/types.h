/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The types of a trace.dat's events. Most reach the timeline as they are. Those that mean the same
 * in several layouts, or whose formats do not describe them, are rewritten into one of ours.
 */
#ifndef SOURCE_DAT_TYPES_H
#define SOURCE_DAT_TYPES_H

#include "source/dat/worker.h"
#include "source/source.h"

enum dat_layout {
	DAT_AS_IT_IS,
	DAT_LOST,
	DAT_SYS_ENTER,
	DAT_SYS_EXIT,
	DAT_STACK,
	DAT_GRAPH_EXIT,
	DAT_BPRINT,
	DAT_BPUTS,
	DAT_LAYOUTS
};

/**
 * struct dat_type - one type in the file
 * @format: its fields there; NULL if no event has it
 * @layout: what its events become
 * @is_one_call: whether it belongs to one syscall, and not to raw_syscalls
 * @is_skipped: whether an export of ours has it only for other programs to show
 */
struct dat_type {
	struct tep_event *format;
	enum dat_layout layout;
	bool is_one_call;
	bool is_skipped;
};

/**
 * struct dat_types - all zero is an empty set
 * @source: the recording
 * @originals: the file's formats for the events that are rewritten
 * @by_id: one for each of the DAT_IDS
 * @ids: the ID of each layout that is in use
 * @lost: the file's own format for losses, if it is an export of ours; or NULL
 * @gap: likewise, that for where a gap opens or closes
 * @abi: that of its syscalls
 * @has_twins: whether two of its types may tell of the same thing
 * @buffer: the latest event to be rewritten
 */
struct dat_types {
	struct source *source;
	struct tep_handle *originals;
	struct dat_type *by_id;
	uint16_t ids[DAT_LAYOUTS];
	struct tep_event *lost;
	struct tep_event *gap;
	uint32_t abi;
	bool has_twins;
	char *buffer;
};

/* dat_types.c */
int dat_types_init(struct dat_types *types, struct source *source, const struct dat_header *header,
		   const struct dat_survey *survey, struct error *error);
void dat_types_release(struct dat_types *types);

/* dat_rewrite.c */
extern const char *const dat_layout_formats[DAT_LAYOUTS][3];

int64_t dat_field_number(const struct tep_format_field *field, const char *event, size_t size);
void dat_rewrite(struct dat_types *types, const struct dat_record *record, struct block *block);
void dat_rewrite_loss(struct dat_types *types, const struct dat_record *next, uint64_t count,
		      uint32_t cause, bool is_uncounted, struct block *block);

static inline const struct dat_type *dat_type_of(const struct dat_types *types,
						 const struct dat_record *record)
{
	return &types->by_id[tep_read_number(types->originals, record->data, sizeof(uint16_t))];
}

#endif
