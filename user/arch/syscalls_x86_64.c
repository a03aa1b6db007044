// SPDX-License-Identifier: GPL-2.0-only
#include <asm/unistd_64.h>

#include "arch/syscalls.h"

#define CALL(name, ...) SYSCALL_LINE(#name, __NR_##name)
#define ACTS(effect, name, ...) CALL(name)

const char syscall_numbers_x86_64[] =
#include "arch/signatures_common.h"
	;
