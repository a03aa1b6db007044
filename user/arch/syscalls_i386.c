// SPDX-License-Identifier: GPL-2.0-only
#include <asm/unistd_32.h>

#include "arch/syscalls.h"

#define CALL(name, ...) SYSCALL_LINE(#name, __NR_##name)
#define ACTS(effect, name, ...) CALL(name)

const char syscall_numbers_i386[] =
#include "arch/signatures_common.h"
#include "arch/signatures_i386.h"
	;
