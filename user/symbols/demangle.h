/* SPDX-License-Identifier: GPL-2.0-only */
/* The names that people know functions by, from those that compilers give them. */
#ifndef SYMBOLS_DEMANGLE_H
#define SYMBOLS_DEMANGLE_H

#include <stddef.h>

size_t demangle_stem_length(const char *symbol);
char *demangle(const char *symbol);

#endif
