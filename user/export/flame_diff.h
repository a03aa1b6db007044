/* SPDX-License-Identifier: GPL-2.0-only */
/* The stacks of two recordings as one flame graph, coloured by what changed. */
#ifndef EXPORT_FLAME_DIFF_H
#define EXPORT_FLAME_DIFF_H

#include "analysis/diff.h"

int flame_diff_write(const struct diff *diff, const char *path, struct error *error);

#endif
