/* SPDX-License-Identifier: GPL-2.0-only */
/* An event list on its way to the module. Documentation/expanded-lists.md has the grammar. */
#ifndef CAPTURE_EVENTS_EXPANSION_H
#define CAPTURE_EVENTS_EXPANSION_H

#include "base/error.h"
#include "base/item.h"

struct value_type;

/* Tells the user something, on behalf of a layer that does not print. */
typedef void(note_fn)(const char *format, ...) __printf(1, 2);

/**
 * struct watched_results - what some functions return
 * @count: how many they are
 * @size: the bytes of the first one's result; 0 if that is unknown
 * @is_signed: whether it has a sign
 * @is_mixed: whether another's differs
 * @has_void: whether any is known to return nothing
 */
struct watched_results {
	size_t count;
	unsigned int size;
	bool is_signed;
	bool is_mixed;
	bool has_void;
};

/**
 * struct expansion - a list being expanded; all zero is an empty one
 * @note: takes the notes, or NULL
 * @entries: the module's items, by their text and in their order
 * @definitions: the formats, by their content
 * @skipped: a line "LABEL: CAUSE" for each thing that an expander has left out, or NULL
 * @skipped_size: their bytes
 * @last_type: the highest type in use
 * @return_probes: how many of @entries take a return probe at once
 * @wants_user_stacks: whether any of @entries takes the stacks of programs
 * @wants_energy: whether the energy counters should be read too
 * @results: those of the functions that the trigger watches
 * @kernel: what is known of the kernel's functions, once an item has needed that
 */
struct expansion {
	note_fn *note;
	struct expansion_entry *entries;
	struct expansion_definition *definitions;
	char *skipped;
	size_t skipped_size;
	unsigned int last_type;
	size_t return_probes;
	bool wants_user_stacks;
	bool wants_energy;
	struct watched_results results;
	struct kernel *kernel;
};

int expansion_inherit(struct expansion *expansion, const char *formats, struct error *error);
char *expansion_list(const struct expansion *expansion);
char *expansion_formats(const struct expansion *expansion);
const char *expansion_label(const struct expansion *expansion, const char *text, size_t length);
void expansion_release(struct expansion *expansion);

void refusal_reword(const struct expansion *expansion, struct error *error);
void refusal_note_skipped(struct expansion *expansion, char *skipped, bool in_full);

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
