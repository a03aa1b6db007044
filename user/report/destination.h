/* SPDX-License-Identifier: GPL-2.0-only */
/* A file that a report writes. One that is there already is replaced only by a whole new one. */
#ifndef REPORT_DESTINATION_H
#define REPORT_DESTINATION_H

#include "base/error.h"
#include "base/output.h"

/**
 * struct destination - a file being written; a process has one at a time
 * @name: what the user called it
 * @path: the file that is to be replaced; NULL for a pipe, a device or the standard output
 * @is_stdout: whether it is the standard output, by whatever name
 * @out: what to write to
 */
struct destination {
	const char *name;
	char *path;
	bool is_stdout;
	struct output out;
};

int destination_check(const char *name, const char *input, struct error *error);
int destination_open(struct destination *destination, const char *name, struct error *error);
int destination_close(struct destination *destination, int err, struct error *error);

#endif
