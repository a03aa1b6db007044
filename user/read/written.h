/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling the user what a new recording holds, and how to see it. */
#ifndef READ_WRITTEN_H
#define READ_WRITTEN_H

#include "capture/recorder.h"

#define WRITTEN_DEFAULT_PATH "trace.ktr"

struct written_summary {
	char text[96];
};

struct written_summary written_summarize(const struct ktr_totals *totals);
int written_verify(const char *path, struct error *error);
int written_announce(const char *path, const struct recording_totals *totals, bool json,
		     struct error *error);

#endif
