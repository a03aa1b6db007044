/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's functions, by address. */
#ifndef SYMBOLS_KALLSYMS_H
#define SYMBOLS_KALLSYMS_H

#include <stdint.h>
#include <stdio.h>

/**
 * struct symbol - one function
 * @address: where it starts
 * @name: untrusted bytes
 */
struct symbol {
	uint64_t address;
	char *name;
};

/**
 * struct kallsyms - all zero is an empty table
 * @symbols: sorted, one for each address
 * @count: how many
 */
struct kallsyms {
	struct symbol *symbols;
	size_t count;
};

int kallsyms_load(struct kallsyms *table, FILE *file, const char *events);
const struct symbol *kallsyms_find(const struct kallsyms *table, uint64_t address);
void kallsyms_release(struct kallsyms *table);

#endif
