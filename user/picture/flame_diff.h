/* SPDX-License-Identifier: GPL-2.0-only */
/* The stacks of two recordings as one flame graph, coloured by what changed. */
#ifndef PICTURE_FLAME_DIFF_H
#define PICTURE_FLAME_DIFF_H

#include "analysis/compare/diff.h"

int flame_diff_write(const struct diff *diff, const char *path, struct error *error);

#endif
