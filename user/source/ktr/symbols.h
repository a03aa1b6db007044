/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the kernel functions that a recording's events point into. */
#ifndef SOURCE_KTR_SYMBOLS_H
#define SOURCE_KTR_SYMBOLS_H

#include "source/ktr/file.h"
#include "symbols/kallsyms.h"

/**
 * struct ktr_symbols - zero at first, but for @events
 * @events: the event list, which chooses among the names of one function; may be NULL
 * @table: the running kernel's functions, loaded when the first address is met
 * @used: for each of them, whether an event points into it
 * @error: the negative errno with which loading them failed, or 0
 */
struct ktr_symbols {
	const char *events;
	struct kallsyms table;
	bool *used;
	int error;
};

void ktr_symbols_note(struct ktr_symbols *symbols, const struct ktr_records *event);
int ktr_symbols_list(const struct ktr_symbols *symbols, struct ktr_buffer *text);
void ktr_symbols_release(struct ktr_symbols *symbols);

#endif
