/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of the kernel's error numbers. */
#ifndef SYSCALLS_ERRNO_NAMES_H
#define SYSCALLS_ERRNO_NAMES_H

#include <stdbool.h>
#include <stdint.h>

#define MAX_ERRNO 4095

static inline bool errno_is_error(int64_t ret)
{
	return ret < 0 && ret >= -MAX_ERRNO;
}

const char *errno_name(int64_t ret);
bool errno_is_restart(int64_t ret);

#endif
