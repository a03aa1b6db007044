/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's layouts for the events that the module records in shorter ones of its own. */
#ifndef EXPORT_DAT_SHAPES_H
#define EXPORT_DAT_SHAPES_H

#include "event/type.h"

#define DAT_FIELDS_MAX 12
/* The entries that the format of a kernel_stack declares. An event may have more. */
#define DAT_CALLERS 8

/**
 * enum dat_content - what goes into a field
 * @DAT_NUMBER: the value of one of the event's fields
 * @DAT_ARRAY: the bytes of one
 * @DAT_DYNAMIC: the place of a copy of them
 * @DAT_CURRENT_COMM: the name of the current task
 * @DAT_SUBJECT_COMM: that of the task that the event acts on
 * @DAT_PREV_COMM: that of the task switched from
 * @DAT_TIME: the event's time
 * @DAT_START_TIME: that less its duration
 * @DAT_LOST_COUNT: the events lost
 * @DAT_LOST_CAUSE: why they were
 * @DAT_LOST_UNCOUNTED: whether there may be more of them
 * @DAT_IS_IN_GAP: whether events of its CPU are missing around it
 * @DAT_MARK_IP: the address that marks are written from
 * @DAT_MARK_LINE: a mark's text and a newline, to the end of the event
 * @DAT_FRAME_COUNT: how many frames the kernel's stack has
 * @DAT_FRAMES: their addresses, which end the fixed fields and may run past the format's array
 * @DAT_STACK_TEXT: the place of the names of all frames
 * @DAT_USER_STACK_TEXT: that of the names of the user's
 */
enum dat_content {
	DAT_NUMBER,
	DAT_ARRAY,
	DAT_DYNAMIC,
	DAT_CURRENT_COMM,
	DAT_SUBJECT_COMM,
	DAT_PREV_COMM,
	DAT_TIME,
	DAT_START_TIME,
	DAT_LOST_COUNT,
	DAT_LOST_CAUSE,
	DAT_LOST_UNCOUNTED,
	DAT_IS_IN_GAP,
	DAT_MARK_IP,
	DAT_MARK_LINE,
	DAT_FRAME_COUNT,
	DAT_FRAMES,
	DAT_STACK_TEXT,
	DAT_USER_STACK_TEXT,
};

/**
 * struct dat_field - one field of a shape
 * @declaration: as its format has it
 * @origin: the name of the event's field that it is filled from, or NULL
 * @content: what goes into it
 * @size: its bytes; 0 if they depend on the event or the machine
 * @alignment: what its offset is a multiple of; 0 for @size
 * @is_signed: whether it has a sign
 */
struct dat_field {
	const char *declaration;
	const char *origin;
	enum dat_content content;
	uint8_t size;
	uint8_t alignment;
	bool is_signed;
};

/**
 * struct dat_shape - an event as it is exported
 * @system: its system; NULL if it keeps that and its name
 * @name: its name
 * @print: its print format; NULL if it keeps that
 * @fields: those after the common ones, up to the first without a declaration
 */
struct dat_shape {
	const char *system;
	const char *name;
	const char *print;
	struct dat_field fields[DAT_FIELDS_MAX + 1];
};

extern const struct dat_shape dat_gap_shape, dat_lost_shape, dat_user_stack_shape;

const struct dat_shape *dat_shape_find(const struct event_type *type);

#endif
