/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether debug information knows a function that has no symbol as an inline one. */
#ifndef SYMBOLS_INLINED_H
#define SYMBOLS_INLINED_H

#include <stddef.h>

int inlined_in_file(const char *path, const void *notes, size_t notes_size, const char *name);
int inlined_in_kernel(const char *name);

#endif
