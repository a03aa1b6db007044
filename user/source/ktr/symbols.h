/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the kernel functions that a recording's events point into. */
#ifndef SOURCE_KTR_SYMBOLS_H
#define SOURCE_KTR_SYMBOLS_H

#include "base/map.h"
#include "source/ktr/file.h"
#include "symbols/kallsyms.h"

/* All zero is an empty one. */
struct ktr_symbols {
	char *events; /* the event list, which chooses among the names of one function; or NULL */
	struct kallsyms table; /* the running kernel's, loaded by the time of the first address */
	bool *used; /* for each of its functions, whether an event points into it */
	size_t *unlisted; /* the indexes of those that ktr_symbols_list() has yet to give */
	size_t unlisted_count;
	struct map addresses; /* all that were met */
	bool has_strangers; /* one of them may be in code that is newer than the table */
	bool is_renewed; /* what was listed so far no longer holds */
	int error; /* the negative errno with which loading failed, or 0 */
};

void ktr_symbols_load(struct ktr_symbols *symbols);
void ktr_symbols_renew(struct ktr_symbols *symbols);
void ktr_symbols_note(struct ktr_symbols *symbols, const struct ktr_records *event);
int ktr_symbols_list(struct ktr_symbols *symbols, struct ktr_chunk *chunk, struct ktr_buffer *text);
void ktr_symbols_release(struct ktr_symbols *symbols);

#endif
