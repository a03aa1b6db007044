/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's layouts for the events that the module records in shorter ones of its own. */
#ifndef EXPORT_DAT_SHAPES_H
#define EXPORT_DAT_SHAPES_H

#include "event/type.h"

#define DAT_FIELDS_MAX 12
/* The entries that the format of a kernel_stack declares. An event may have more. */
#define DAT_CALLERS 8

/* What goes into a field. */
enum dat_content {
	DAT_NUMBER, /* the value of one of the event's fields */
	DAT_ARRAY, /* the bytes of one */
	DAT_DYNAMIC, /* the place of a copy of them */
	DAT_CURRENT_COMM, /* the name of the current task */
	DAT_SUBJECT_COMM, /* that of the task that the event acts on */
	DAT_PREV_COMM, /* that of the task switched from */
	DAT_TIME, /* the event's time */
	DAT_START_TIME, /* that less its duration */
	DAT_LOST_COUNT, /* the events lost */
	DAT_LOST_CAUSE, /* why they were */
	DAT_LOST_UNCOUNTED, /* whether there may be more of them */
	DAT_IS_IN_GAP, /* whether events of its CPU are missing around it */
	DAT_MARK_IP, /* the address that marks are written from */
	DAT_MARK_LINE, /* a mark's text and a newline, to the end of the event */
	DAT_FRAME_COUNT, /* how many frames the kernel's stack has */
	/* Their addresses, which end the fixed fields and may run past the format's array. */
	DAT_FRAMES,
	DAT_STACK_TEXT, /* the place of the names of all frames */
	DAT_USER_STACK_TEXT, /* that of the names of the user's */
};

/* One field of a shape. */
struct dat_field {
	const char *declaration; /* as its format has it */
	const char *origin; /* the name of the event's field that it is filled from, or NULL */
	enum dat_content content; /* what goes into it */
	uint8_t size; /* its bytes; 0 if they depend on the event or the machine */
	uint8_t alignment; /* what its offset is a multiple of; 0 for @size */
	bool is_signed; /* whether it has a sign */
};

/* An event as it is exported. */
struct dat_shape {
	const char *system; /* its system; NULL if it keeps that and its name */
	const char *name;
	const char *print; /* its print format; NULL if it keeps that */
	/* Those after the common ones, up to the first without a declaration. */
	struct dat_field fields[DAT_FIELDS_MAX + 1];
};

extern const struct dat_shape dat_gap_shape, dat_lost_shape, dat_user_stack_shape;

const struct dat_shape *dat_shape_find(const struct event_type *type);

#endif
