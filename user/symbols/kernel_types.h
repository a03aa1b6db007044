/* SPDX-License-Identifier: GPL-2.0-only */
/* The BTF of the running kernel and its modules: prototypes, and the names that expressions use. */
#ifndef SYMBOLS_KERNEL_TYPES_H
#define SYMBOLS_KERNEL_TYPES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/map.h"
#include "symbols/btf_types.h"
#include "symbols/kernel_file.h"

#define KERNEL_TYPES_FOLDER "/sys/kernel/btf"

/* BTF, read as it is needed. */
struct kernel_types {
	/* Has a file "vmlinux", and one for each module; NULL for KERNEL_TYPES_FOLDER. */
	const char *folder;
	const char *kallsyms; /* NULL for that in /proc */
	struct map files; /* those that have been looked for */
	char *symbols; /* the text of @kallsyms, once a variable has been looked for */
	bool lacks_variables; /* in those */
	struct map globals; /* likewise, by name */
	struct kernel_files builds; /* for DWARF, and for the modules that are not loaded */
	struct map debug_files; /* those of them that have been looked for, by module */
};

int kernel_types_find(struct kernel_types *types, const char *module, const char *name,
		      struct prototype *prototype);
bool kernel_types_adopt(struct kernel_types *types, const struct kernel_file *module);
struct kernel_file *kernel_types_debug_file(struct kernel_types *types, const char *module);
char *kernel_types_spell(const struct prototype *prototype, const char *name);
struct dictionary kernel_types_dictionary(struct kernel_types *types, const char *module);
void kernel_types_release(struct kernel_types *types);

#endif
