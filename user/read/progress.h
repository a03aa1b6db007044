/* SPDX-License-Identifier: GPL-2.0-only */
/* A line on the terminal that is redrawn while a recording grows. */
#ifndef READ_PROGRESS_H
#define READ_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"

/**
 * struct progress - the line
 * @column: where it starts, from 1; 0 if there is no terminal to draw it on
 * @width: the columns that it may take
 * @drawn: when it was last drawn, or 0
 */
struct progress {
	int column;
	int width;
	uint64_t drawn;
};

void progress_init(struct progress *progress, bool is_shared);
bool progress_is_due(struct progress *progress, uint64_t now);
__printf(2, 3) void progress_draw(const struct progress *progress, const char *format, ...);
void progress_erase(const struct progress *progress);

#endif
