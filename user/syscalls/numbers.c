// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include <ktracer/record.h>

#include "base/compiler.h"
#include "syscalls/numbers.h"
#include "syscalls/table.h"

static const struct {
	const char *machine;
	unsigned int long_size;
	uint32_t abi;
	const char *list;
} machines[] = {
	{ "x86_64", 8, KTRACER_ABI_NATIVE, syscall_numbers_x86_64 },
	{ "i?86", 4, KTRACER_ABI_COMPAT, syscall_numbers_i386 },
	{ "aarch64*", 8, SYSCALL_ABI_OTHER, syscall_numbers_generic },
	{ "riscv64", 8, SYSCALL_ABI_OTHER, syscall_numbers_generic },
	{ "loongarch64", 8, SYSCALL_ABI_OTHER, syscall_numbers_generic },
};

/**
 * syscall_numbers_find() - find the syscalls of an architecture
 * @machine: as uname() gives it
 * @long_size: the bytes of its kernel's long
 * @abi: receives their ABI, if they are known
 *
 * Return: their list, or NULL.
 */
const char *syscall_numbers_find(const char *machine, unsigned int long_size, uint32_t *abi)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		if (fnmatch(machines[i].machine, machine, 0) || machines[i].long_size != long_size)
			continue;
		*abi = machines[i].abi;
		return machines[i].list;
	}
	return NULL;
}

/* Writes a list, which may be NULL, as syscall_table_parse() takes it. */
void syscall_numbers_write(const char *list, uint32_t abi, FILE *file)
{
	for (; list && *list; list = strchr(list, '\n') + 1) {
		const char *number = strchr(list, ' ') + 1;

		if (isdigit((unsigned char)*number))
			fprintf(file, "%s %.*s %.*s\n", syscall_abi_name(abi),
				(int)strcspn(number, "\n"), number, (int)(number - 1 - list), list);
	}
}
