/* SPDX-License-Identifier: GPL-2.0-only */
/* The calls that flood makes, and that snapshots checks. */
#ifndef WORKLOADS_FLOOD_H
#define WORKLOADS_FLOOD_H

#include <stdint.h>
#include <sys/syscall.h>

/* It has six arguments, so its event takes several records, and it fails at once on a bad file. */
#define FLOOD_SYSCALL SYS_copy_file_range

/* Argument 1 is the call's serial number, and the later ones follow from it. */
static inline uint64_t flood_argument(uint64_t serial, int index)
{
	if (index == 0)
		return UINT64_MAX;
	return index == 1 ? serial : (serial + index) * 0x9e3779b97f4a7c15ULL;
}

#endif
