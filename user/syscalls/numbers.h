/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The syscalls of the architectures whose numbers are in this machine's kernel headers, for
 * recordings that have no table of their own. A list is lines of "NAME NUMBER".
 */
#ifndef SYSCALLS_NUMBERS_H
#define SYSCALLS_NUMBERS_H

#include <stdint.h>
#include <stdio.h>

/* One line of a list. Where the header lacks the call, its macro's name stands for the number. */
#define SYSCALL_QUOTE(number) #number
#define SYSCALL_LINE(name, number) name " " SYSCALL_QUOTE(number) "\n"

/* Their headers exclude each other, so each has a file. */
extern const char syscall_numbers_x86_64[], syscall_numbers_i386[], syscall_numbers_generic[];

const char *syscall_numbers_find(const char *machine, unsigned int long_size, uint32_t *abi);
void syscall_numbers_write(const char *list, uint32_t abi, FILE *file);

#endif
