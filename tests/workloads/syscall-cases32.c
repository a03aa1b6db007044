// SPDX-License-Identifier: GPL-2.0-only
/* The same calls, from a 32-bit program. */
#include "syscall-cases.c" /* NOLINT(bugprone-suspicious-include) */
