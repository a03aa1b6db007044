/* SPDX-License-Identifier: GPL-2.0-only */
/* The main() of a test program. */
#ifndef SUPPORT_SUITE_H
#define SUPPORT_SUITE_H

#include <check.h>

#include "base/compiler.h"

int suite_run(const char *name, const struct TTest *const *tests, size_t count);

#endif
