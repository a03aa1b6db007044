/* SPDX-License-Identifier: GPL-2.0-only */
/* The values that a probe records. Documentation/expanded-lists.md defines them. */
#ifndef KTRACER_EVENT_FETCH_H
#define KTRACER_EVENT_FETCH_H

#include "event/sink.h"

#define KTRACER_FETCH_STEPS 8
#define KTRACER_FETCH_STRING_MAX 256

/**
 * struct ktracer_fetch - how to get one value
 * @reg: the offset of a register in struct pt_regs
 * @count_reg: for an array, that of the register which counts its words
 * @size: the bytes to load at the end; 0 for a string or an array
 * @shift: bits to drop from the value
 * @width: bits to keep of it; 0 for all
 * @is_signed: whether the last of those is a sign
 * @is_array: whether it gives words, and not a string
 * @is_unknown: whether the value is nowhere, and so always missing
 * @steps: how many of @offsets there are
 * @offsets: each is added to the value so far, to give the address of the next
 */
struct ktracer_fetch {
	u16 reg;
	u16 count_reg;
	u8 size;
	u8 shift;
	u8 width;
	bool is_signed;
	bool is_array;
	bool is_unknown;
	u8 steps;
	s32 offsets[KTRACER_FETCH_STEPS];
};

/**
 * struct ktracer_fetches - all those of a probe
 * @count: how many
 * @is_indirect: whether any is more than just a register
 * @are_stale: whether none can be trusted, so that all are missing; implies @is_indirect
 * @list: the fetches
 */
struct ktracer_fetches {
	unsigned int count;
	bool is_indirect;
	bool are_stale;
	struct ktracer_fetch list[KTRACER_FETCHES_MAX];
};

void ktracer_fetches_fault_in(const struct ktracer_fetches *fetches, struct pt_regs *regs);
void ktracer_fetches_write(struct ktracer_sink *sink, u32 kind, unsigned long func,
			   const struct ktracer_fetches *fetches, struct pt_regs *regs);

static __always_inline u64 ktracer_fetch_register(u16 reg, const struct pt_regs *regs)
{
	return *(const unsigned long *)((const void *)regs + reg);
}

/* As ktracer_fetches_write(), for @count plain fetches. Returns the event's time, or 0. */
static __always_inline u64 ktracer_fetches_write_plain(enum ktracer_pace pace,
						       struct ktracer_sink *sink, u32 kind,
						       const unsigned long *func,
						       const struct ktracer_fetches *fetches,
						       unsigned int count, struct pt_regs *regs)
{
	size_t size = sizeof(struct ktracer_probe_event) + count * sizeof(u64), i;
	struct ktracer_probe_event *event;
	struct ktracer_writer writer;

	if (!ktracer_begin_sized(pace, &writer, sink, kind, event, size))
		return 0;
	event->func = *func;
	event->common_missing = 0;
	event->common_sp = kernel_stack_pointer(regs);
	for (i = 0; i < count; i++)
		*(u64 *)((void *)event + ktracer_spread(sizeof(*event) + i * sizeof(u64))) =
			ktracer_fetch_register(fetches->list[i].reg, regs);
	ktracer_writer_end(&writer, size);
	return writer.claim.time;
}

#endif
