// SPDX-License-Identifier: GPL-2.0-only
#include "compat/canary.h"

const kprobe_opcode_t *ktracer_canary_address;

static DEFINE_PER_CPU(bool, has_answered);

static noinline __noclone void ktracer_canary(void)
{
	barrier();
}

/* A kprobe that has a post_handler is never optimized into a jump. */
static void on_hit(struct kprobe *kprobe, struct pt_regs *regs, unsigned long flags)
{
	raw_cpu_write(has_answered, true);
}

/* @canary is zeroed, and is removed with unregister_kprobe(). There may be any number. */
int ktracer_canary_register(struct kprobe *canary)
{
	int err;

	canary->addr = (kprobe_opcode_t *)ktracer_canary;
	canary->post_handler = on_hit;
	err = register_kprobe(canary);
	if (err)
		return err;
	WRITE_ONCE(ktracer_canary_address, canary->addr);
	return 0;
}

/* Whether the kernel would run a kprobe's handler here. Interrupts must be off. */
bool ktracer_canary_answers(void)
{
	raw_cpu_write(has_answered, false);
	ktracer_canary();
	return raw_cpu_read(has_answered);
}
