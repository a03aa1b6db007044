// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "arch/x86.h"
#include "source/debugfs/folder.h"
#include "source/ktr/symbols.h"

static void note_address(struct ktr_symbols *symbols, uint64_t address)
{
	const struct symbol *symbol;

	if (!symbols->used && !symbols->error) {
		symbols->error = folder_load_symbols(&symbols->table, symbols->events);
		if (!symbols->error) {
			symbols->used = calloc(symbols->table.count, sizeof(*symbols->used));
			symbols->error = symbols->used ? 0 : -ENOMEM;
		}
	}
	if (!symbols->used)
		return;
	symbol = kallsyms_find(&symbols->table, address);
	if (symbol)
		symbols->used[symbol - symbols->table.symbols] = true;
	/* Times are still raw here, so whatever has held the address is kept. */
	for (symbol = NULL; (symbol = kallsyms_find_gone(&symbols->table, address, symbol));)
		symbols->used[symbol - symbols->table.symbols] = true;
}

/*
 * Any word may be an address, so that stacks and events of every format are covered. Those of a
 * dynamic array are aligned only to four bytes, and so may lie across two records.
 */
void ktr_symbols_note(struct ktr_symbols *symbols, const struct ktr_records *event)
{
	uint64_t previous = 0;

	for (size_t i = 0; i < event->count; i++) {
		const union ktracer_record *record = &event->records[i];
		const __u64 *words = i ? record->extension.payload : record->payload;
		size_t count = i ? ARRAY_SIZE(record->extension.payload) :
				   ARRAY_SIZE(record->payload);

		for (size_t word = 0; word < count; word++) {
			uint64_t across = previous >> 32 | words[word] << 32;

			previous = words[word];
			if (unlikely(arch_is_kernel_text(previous)))
				note_address(symbols, previous);
			if (unlikely(arch_is_kernel_text(across)))
				note_address(symbols, across);
		}
	}
}

/* Fills an empty buffer with lines for kallsyms_load(). Returns 0 or -ENOMEM. */
int ktr_symbols_list(const struct ktr_symbols *symbols, struct ktr_buffer *text)
{
	FILE *file = open_memstream(&text->data, &text->size);

	if (!file)
		return -ENOMEM;
	for (size_t i = 0; symbols->used && i < symbols->table.count; i++)
		if (symbols->used[i])
			kallsyms_write(&symbols->table.symbols[i], file);
	return fclose(file) ? -ENOMEM : 0;
}

void ktr_symbols_release(struct ktr_symbols *symbols)
{
	free(symbols->used);
	kallsyms_release(&symbols->table);
}
