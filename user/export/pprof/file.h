/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writing a pprof profile. Protocol buffers that follow one another read as one, so each string,
 * function and sample is written when it is first met, as a profile that has nothing else.
 */
#ifndef EXPORT_PPROF_FILE_H
#define EXPORT_PPROF_FILE_H

#include <pprof.pb-c.h>

#include "analysis/stack_tree.h"
#include "analysis/tally.h"
#include "base/output.h"

struct pprof_string;

/**
 * struct pprof_file - a profile being written
 * @out: where it goes
 * @strings: those written so far
 * @locations: likewise, by their function's name and file
 * @error: 0, or -ENOMEM once anything has been left out for that reason
 * @scratch: where a string is escaped; it is never flushed
 */
struct pprof_file {
	struct output *out;
	struct pprof_string *strings;
	struct tally locations;
	int error;
	struct output scratch;
};

void pprof_file_init(struct pprof_file *file, struct output *out);
void pprof_file_write(struct pprof_file *file, const Pprof__Profile *part);
int64_t pprof_file_string(struct pprof_file *file, const char *text);
uint64_t pprof_file_mapping(struct pprof_file *file, const char *path);
void pprof_file_sample(struct pprof_file *file, const struct stack_node *stack, int64_t *values,
		       size_t count);
void pprof_file_release(struct pprof_file *file);

/* Writes one element of a profile's repeated @field. */
/* clang-format off */
#define pprof_file_add(file, field, element)			\
	do {							\
		Pprof__Profile part = PPROF__PROFILE__INIT;	\
		__auto_type one = (element);			\
								\
		part.n_##field = 1;				\
		part.field = &one;				\
		pprof_file_write(file, &part);			\
	} while (0)
/* clang-format on */

#endif
