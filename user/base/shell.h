/* SPDX-License-Identifier: GPL-2.0-only */
/* Words for the commands that the programs suggest. */
#ifndef BASE_SHELL_H
#define BASE_SHELL_H

#include <stddef.h>

const char *shell_quote(const char *word, char *buffer, size_t size);

#endif
