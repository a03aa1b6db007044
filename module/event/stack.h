/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_EVENT_STACK_H
#define KTRACER_EVENT_STACK_H

#include <linux/ptrace.h>

#define KTRACER_FRAMES_MAX 96

struct ktracer_sink;

struct ktracer_frames {
	bool is_busy;
	u64 addresses[KTRACER_FRAMES_MAX];
};

/**
 * struct ktracer_origin - where a kernel stack starts; all zero is where the tracer was called
 * @ip: its first frame, or 0
 * @regs: the registers there, or NULL
 * @sp: without those, the stack pointer there, or 0
 */
struct ktracer_origin {
	unsigned long ip;
	struct pt_regs *regs;
	unsigned long sp;
};

void ktracer_stack_write(struct ktracer_sink *sink, u32 context,
			 const struct ktracer_origin *origin);
void ktracer_stack_follow(struct ktracer_sink *sink, u32 kind);

#endif
