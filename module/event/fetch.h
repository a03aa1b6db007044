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
 * @size: the bytes to load at the end; 0 for a string
 * @shift: bits to drop from the value
 * @width: bits to keep of it; 0 for all
 * @steps: how many of @offsets there are
 * @offsets: each is added to the value so far, to give the address of the next
 */
struct ktracer_fetch {
	u16 reg;
	u8 size;
	u8 shift;
	u8 width;
	u8 steps;
	s32 offsets[KTRACER_FETCH_STEPS];
};

/**
 * struct ktracer_fetches - all those of a probe
 * @list: the fetches
 * @count: how many
 * @is_plain: whether each is just a register
 */
struct ktracer_fetches {
	struct ktracer_fetch *list;
	unsigned int count;
	bool is_plain;
};

void ktracer_fetches_fault_in(const struct ktracer_fetches *fetches, struct pt_regs *regs);
void ktracer_fetches_write_slow(struct ktracer_sink *sink, u32 kind, unsigned long func,
				const struct ktracer_fetches *fetches, struct pt_regs *regs);

static __always_inline u64 ktracer_fetch_register(const struct ktracer_fetch *fetch,
						  const struct pt_regs *regs)
{
	return *(const unsigned long *)((const void *)regs + fetch->reg);
}

/**
 * ktracer_fetches_write() - write the event of a probe's hit
 * @sink: where to
 * @kind: its context and type
 * @func: the probed address
 * @fetches: what it holds besides
 * @regs: at the probe
 *
 * Context: A kprobe's handler, or with a user's @regs, a task with preemption disabled.
 */
static __always_inline void ktracer_fetches_write(struct ktracer_sink *sink, u32 kind,
						  unsigned long func,
						  const struct ktracer_fetches *fetches,
						  struct pt_regs *regs)
{
	struct ktracer_probe_event *event;
	struct ktracer_writer writer;

	if (fetches->count) {
		ktracer_fetches_write_slow(sink, kind, func, fetches, regs);
	} else if (ktracer_begin(&writer, sink, kind, event)) {
		event->func = func;
		event->common_missing = 0;
		event->common_sp = kernel_stack_pointer(regs);
		ktracer_end(&writer, event);
	}
}

#endif
