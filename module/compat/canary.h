/* SPDX-License-Identifier: GPL-2.0-only */
/* A breakpoint on an empty function of our own, which tells what the kernel does with kprobes. */
#ifndef KTRACER_COMPAT_CANARY_H
#define KTRACER_COMPAT_CANARY_H

#include <linux/kprobes.h>

#include "compat/arch.h"

/* Where the kernel puts every canary. */
extern const kprobe_opcode_t *ktracer_canary_address;

int ktracer_canary_register(struct kprobe *canary);
bool ktracer_canary_answers(void);

/* Whether debugfs's kprobes/enabled is clear. A canary must be registered. */
static __always_inline bool ktracer_kprobes_are_off(void)
{
	return !ktracer_arch_is_breakpoint(READ_ONCE(ktracer_canary_address));
}

#endif
