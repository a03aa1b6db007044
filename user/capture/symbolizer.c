// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "capture/symbolizer.h"

/* Most events are of these kinds, and so are never looked into on the traced machine's time. */
static bool lacks_addresses(enum event_kind kind)
{
	return kind == EVENT_SYS_ENTER || kind == EVENT_SYS_EXIT || kind == EVENT_SWITCH ||
	       kind == EVENT_WAKING || kind == EVENT_WAKEUP;
}

/* @tep has the formats, and must outlive the symbolizer. */
int symbolizer_create(struct symbolizer **result, struct ktr_writer *writer, struct tep_handle *tep,
		      struct error *error)
{
	struct symbolizer *symbolizer = calloc(1, sizeof(*symbolizer));
	int err;

	if (!symbolizer)
		return error_no_memory(error);
	err = type_table_init(&symbolizer->types, tep, error);
	if (err) {
		symbolizer_free(symbolizer);
		return err;
	}
	for (size_t id = 0; id < KTRACER_TYPE_LOST; id++) {
		const struct event_type *type = type_table_find(&symbolizer->types, id);

		symbolizer->has_addresses[id] = type && !lacks_addresses(type->kind);
	}
	symbolizer->writer = writer;
	resolver_init(&symbolizer->resolver, &symbolizer->types, &symbolizer->frames);
	*result = symbolizer;
	return 0;
}

static int keep(struct symbolizer *symbolizer, const union ktracer_record *from,
		const union ktracer_record *to)
{
	return ktr_buffer_append(&symbolizer->rewritten, from, (to - from) * sizeof(*from));
}

/* Points @records at a rewritten copy, if any of them has a user stack. Returns 0 or -ENOMEM. */
static int rewrite(struct symbolizer *symbolizer, struct iovec *records)
{
	union ktracer_record *at = records->iov_base, *kept = at;
	const union ktracer_record *end = at + records->iov_len / sizeof(*at);

	symbolizer->rewritten.size = 0;
	for (; at < end; at++) {
		struct ktr_records event;
		size_t length;

		if (!unlikely(symbolizer->has_addresses[at->header.type]))
			continue;
		length = ktr_event_length(at, end - at);
		event = (struct ktr_records){ at, length };
		if (resolver_rewrite(&symbolizer->resolver, &event))
			return -ENOMEM;
		ktr_symbols_note(ktr_writer_symbols(symbolizer->writer), &event);
		if (event.records != at) {
			if (keep(symbolizer, kept, at) ||
			    keep(symbolizer, event.records, event.records + event.count))
				return -ENOMEM;
			kept = at + length;
		}
		at += length - 1;
	}
	if (!symbolizer->rewritten.size)
		return 0;
	if (keep(symbolizer, kept, end))
		return -ENOMEM;
	*records = (struct iovec){ symbolizer->rewritten.data, symbolizer->rewritten.size };
	return 0;
}

/* @records are whole events of one CPU. */
int symbolizer_write(struct symbolizer *symbolizer, uint32_t cpu, const struct iovec *records,
		     struct error *error)
{
	struct iovec safe = *records;

	if (rewrite(symbolizer, &safe))
		return error_no_memory(error);
	return ktr_writer_names(symbolizer->writer, &symbolizer->frames, error) ?:
		       ktr_writer_records(symbolizer->writer, cpu, &safe, error);
}

/* Takes NULL too. */
void symbolizer_free(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	free(symbolizer->rewritten.data);
	frame_table_release(&symbolizer->frames);
	type_table_release(&symbolizer->types);
	free(symbolizer);
}
