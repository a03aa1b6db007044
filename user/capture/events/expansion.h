/* SPDX-License-Identifier: GPL-2.0-only */
/* An event list on its way to the module. Documentation/expanded-lists.md has the grammar. */
#ifndef CAPTURE_EVENTS_EXPANSION_H
#define CAPTURE_EVENTS_EXPANSION_H

#include "base/error.h"
#include "base/item.h"
#include "base/map.h"

struct value_type;

/* What the functions that the trigger watches return. */
struct watched_results {
	bool are_tested; /* Then one that returns nothing is only recorded, and is not counted. */
	bool is_last_void; /* The one that is about to be added is such. */
	size_t count;
	unsigned int size; /* Of the first one's result, in bytes; 0 if that is unknown. */
	bool is_signed;
	bool is_mixed; /* Another's result differs from the first. */
	bool has_void;
};

/* All zero is an empty one. */
struct expansion {
	note_fn *note; /* May be NULL. */
	struct map entries; /* The module's items, by their text. */
	struct map definitions; /* The formats, by their content. */
	char *skipped; /* A line "LABEL: CAUSE" for each thing that was left out, or NULL. */
	size_t skipped_size;
	unsigned int last_type; /* The highest in use. */
	size_t return_probes; /* How many of the entries take one at once. */
	bool wants_user_stacks;
	bool wants_energy;
	struct watched_results results;
	struct kernel *kernel; /* NULL until an item needs the kernel's functions. */
};

int expansion_inherit(struct expansion *expansion, const char *formats, struct error *error);
char *expansion_list(const struct expansion *expansion);
char *expansion_formats(const struct expansion *expansion);
void expansion_release(struct expansion *expansion);

void expansion_reword(const struct expansion *expansion, struct error *error);
void expansion_note_skipped(struct expansion *expansion, char *skipped, bool in_full);

/*
 * Adds one of the module's items, with "+stack" if @item has that. If the module refuses or skips
 * it, the message calls it @label. An item that is there already is not added again, and a watched
 * one only marks those that have its hook.
 */
__printf(5, 6) int expansion_add(struct expansion *expansion, const struct item *item,
				 const char *label, struct error *error, const char *format, ...);

/*
 * Returns the type of the events that have this format, or a negative errno. @body starts with
 * "format:\n" and ends with the line "print fmt: ...\n". Equal formats get one type.
 */
int expansion_define(struct expansion *expansion, const char *system, const char *name,
		     const char *body, struct error *error);

/* Notes the type of what a function of @item returns; @result is NULL if that is unknown. */
void expansion_note_result(struct expansion *expansion, const struct item *item,
			   const struct value_type *result);

/* Leaves something out, which the user learns together with what the module skips. */
int expansion_skip(struct expansion *expansion, const char *label, const char *cause,
		   struct error *error);

/* Adds a sentence for the user, who sees it before the recording starts. */
__printf(2, 3) void expansion_note(struct expansion *expansion, const char *format, ...);

/* Turns one of the user's items into the module's. base/item_kinds.h says which does. */
typedef int(expand_fn)(struct expansion *expansion, const struct item *item, struct error *error);

expand_fn expand_plain, expand_sample, expand_offcpu, expand_trace_events, expand_memory;
expand_fn expand_power, expand_kernel_probe, expand_functions, expand_user_probe;

#endif
