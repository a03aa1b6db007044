/* SPDX-License-Identifier: GPL-2.0-only */
/* Finishing a new recording, and telling the user what it holds and how to see it. */
#ifndef READ_WRITTEN_H
#define READ_WRITTEN_H

#include "capture/finishing.h"
#include "read/mode.h"

#define WRITTEN_DEFAULT_PATH "trace.ktr"

struct written_summary {
	char text[96];
};

struct written_summary written_summarize(const struct ktr_totals *totals);
int written_verify(const char *path, struct error *error);
int written_announce(struct ktr_writer *writer, const char *path, const struct options *options,
		     bool was_cut_short, struct error *error);
int written_finish(struct ktr_writer *writer, const char *path, const struct options *options,
		   int err, struct error *error);

#endif
