// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include <ktracer/record.h>

#include "arch/syscalls.h"
#include "base/compiler.h"

static const char *const abi_names[SYSCALL_ABIS] = {
	[KTRACER_ABI_NATIVE] = "x86_64",
	[KTRACER_ABI_COMPAT] = "i386",
	[SYSCALL_ABI_OTHER] = "other",
};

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

const char *syscall_abi_name(uint64_t abi)
{
	return abi < SYSCALL_ABIS ? abi_names[abi] : "unknown";
}

/* Returns the list for uname()'s @machine and sets @abi, or returns NULL. */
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
