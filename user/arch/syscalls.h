/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Syscall ABIs, and the numbers that the build machine's kernel headers give their calls, for
 * recordings that have no table of their own. A list is lines of "NAME NUMBER".
 */
#ifndef ARCH_SYSCALLS_H
#define ARCH_SYSCALLS_H

#include <stdint.h>
#include <stdio.h>

/* After those of enum ktracer_syscall_abi: that of any architecture but x86. */
#define SYSCALL_ABI_OTHER 2
#define SYSCALL_ABIS 3

/* One line of a list. Where the header lacks the call, its macro's name stands for the number. */
#define SYSCALL_QUOTE(number) #number
#define SYSCALL_LINE(name, number) name " " SYSCALL_QUOTE(number) "\n"

/* Their headers exclude each other, so each has a file. */
extern const char syscall_numbers_x86_64[], syscall_numbers_i386[], syscall_numbers_generic[];

const char *syscall_abi_name(uint64_t abi);
const char *syscall_numbers_find(const char *machine, unsigned int long_size, uint32_t *abi);
void syscall_numbers_write(const char *list, uint32_t abi, FILE *file);

#endif
