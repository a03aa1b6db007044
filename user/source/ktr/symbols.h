/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the kernel functions that a recording's events point into. */
#ifndef SOURCE_KTR_SYMBOLS_H
#define SOURCE_KTR_SYMBOLS_H

#include "source/ktr/file.h"
#include "symbols/kallsyms.h"

/* Zero at first, but for @events. */
struct ktr_symbols {
	/* The event list, which chooses among the names of one function; may be NULL. */
	const char *events;
	/* The running kernel's functions, loaded when the first address is met. */
	struct kallsyms table;
	bool *used; /* for each of them, whether an event points into it */
	int error; /* the negative errno with which loading them failed, or 0 */
};

void ktr_symbols_note(struct ktr_symbols *symbols, const struct ktr_records *event);
int ktr_symbols_list(const struct ktr_symbols *symbols, struct ktr_buffer *text);
void ktr_symbols_release(struct ktr_symbols *symbols);

#endif
