// SPDX-License-Identifier: GPL-2.0-only
/* The table that newer architectures share. One that lacks a call leaves its number unused. */
#define __ARCH_WANT_MEMFD_SECRET
#define __ARCH_WANT_NEW_STAT
#define __ARCH_WANT_RENAMEAT
#define __ARCH_WANT_SET_GET_RLIMIT
#define __ARCH_WANT_SYS_CLONE3
#include <asm-generic/unistd.h>

#include "arch/syscalls.h"

#define CALL(name, ...) SYSCALL_LINE(#name, __NR_##name)
#define ACTS(effect, name, ...) CALL(name)

const char syscall_numbers_generic[] =
#include "arch/signatures_common.h"
	;
