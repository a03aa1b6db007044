/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SUPPORT_LARGE_H
#define SUPPORT_LARGE_H

#include <stdbool.h>

void large_start_run(void);

#endif
