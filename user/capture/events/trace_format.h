/* SPDX-License-Identifier: GPL-2.0-only */
/* Taking from tracefs what a recording needs to print the kernel's trace events anywhere. */
#ifndef CAPTURE_EVENTS_TRACE_FORMAT_H
#define CAPTURE_EVENTS_TRACE_FORMAT_H

#include "capture/events/expansion.h"

/**
 * struct trace_format - a trace event whose format an expansion has
 * @id: its ID in tracefs
 * @type: its type in the recording
 * @points_to_strings: whether it has a pointer that it may print with "%s"
 */
struct trace_format {
	unsigned long id;
	int type;
	bool points_to_strings;
};

int trace_format_define(struct trace_format *format, struct expansion *expansion,
			const char *system, const char *name, struct error *error);
int trace_format_define_strings(struct expansion *expansion, struct error *error);

#endif
