/* SPDX-License-Identifier: GPL-2.0-only */
/* The prototypes of the kernel's and its modules' functions, from BTF. */
#ifndef SYMBOLS_KERNEL_TYPES_H
#define SYMBOLS_KERNEL_TYPES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/map.h"

#define KERNEL_TYPES_FOLDER "/sys/kernel/btf"

/* BTF, read as it is needed. */
struct kernel_types {
	/* Has a file "vmlinux", and one for each module; NULL for KERNEL_TYPES_FOLDER. */
	const char *folder;
	struct map files; /* those that have been looked for */
};

/* A function's type. */
struct prototype {
	const struct btf *btf; /* where it is described */
	uint32_t id; /* its BTF_KIND_FUNC_PROTO */
};

int kernel_types_find(struct kernel_types *types, const char *module, const char *name,
		      struct prototype *prototype);
char *kernel_types_spell(const struct prototype *prototype, const char *name);
void kernel_types_release(struct kernel_types *types);

#endif
