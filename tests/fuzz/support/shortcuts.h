/* SPDX-License-Identifier: GPL-2.0-only */
/* What the libraries made of the same bytes is remembered, since that was most of each run. */
#ifndef SUPPORT_SHORTCUTS_H
#define SUPPORT_SHORTCUTS_H

#include <stddef.h>

void shortcuts_see_input(const void *recording, size_t size);

#endif
