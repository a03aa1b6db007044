/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BASE_MONOTONIC_H
#define BASE_MONOTONIC_H

#include <time.h>

#include "base/units.h"

uint64_t monotonic_now(void);

#endif
