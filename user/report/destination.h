/* SPDX-License-Identifier: GPL-2.0-only */
/* A file that a report writes. One that is there already is replaced only by a whole new one. */
#ifndef REPORT_DESTINATION_H
#define REPORT_DESTINATION_H

#include "base/error.h"
#include "base/output.h"

/* A process has one at a time. */
struct destination {
	const char *name; /* what the user called it */
	/* The file that is to be replaced; NULL for a pipe, a device or the standard output. */
	char *path;
	bool is_stdout; /* whether it is the standard output, by whatever name */
	struct output out;
};

int destination_check(const char *name, const char *input, struct error *error);
int destination_open(struct destination *destination, const char *name, struct error *error);
int destination_close(struct destination *destination, int err, struct error *error);

#endif
