// SPDX-License-Identifier: GPL-2.0-only
/* All shortcuts share one ftrace hook, since removing one waits for two grace periods. */
#include <linux/hashtable.h>

#include "compat/canary.h"
#include "compat/shortcut.h"
#include "compat/unwind.h"

/* ftrace saves x0 to x8. */
#define SAVED_SIZE (9 * sizeof(u64))

static DEFINE_HASHTABLE(shortcuts, 10);
static unsigned int shortcut_count;

/**
 * struct shortcut_cpu - used with interrupts off
 * @regs: for the handler; on the stack, all of them would be cleared at each hit
 * @is_busy: whether a handler is running
 */
struct shortcut_cpu {
	struct pt_regs regs;
	bool is_busy;
};

static DEFINE_PER_CPU(struct shortcut_cpu, shortcut_cpus);

/*
 * A handler may run in the breakpoint of a WARN() or a debugger, but not in that of a kprobe: there
 * a fault would be taken for the stepped instruction's, and a diverted return could recurse.
 */
static __always_inline bool may_handle(const struct shortcut_cpu *cpu)
{
	return !cpu->is_busy && (!ktracer_arch_is_in_breakpoint() || ktracer_canary_answers());
}

static __always_inline void handle(struct kprobe *kprobe, struct ftrace_regs *saved, bool irqs_off)
{
	struct shortcut_cpu *cpu = raw_cpu_ptr(&shortcut_cpus);
	struct pt_regs *regs = &cpu->regs;

	if (unlikely(!may_handle(cpu))) {
		kprobe->nmissed++;
		return;
	}
	cpu->is_busy = true;
	__builtin_memcpy(regs->regs, ktracer_ftrace_saved(saved)->regs, SAVED_SIZE);
	regs->regs[29] = ktracer_ftrace_saved(saved)->fp;
	regs->regs[30] = ktracer_ftrace_saved(saved)->lr;
	regs->sp = ktracer_ftrace_saved(saved)->sp;
	regs->pstate = PSR_MODE_EL1h | (irqs_off ? PSR_I_BIT : 0);
	kprobe->pre_handler(kprobe, regs);
	ktracer_ftrace_saved(saved)->lr = regs->regs[30];
	cpu->is_busy = false;
}

/* As in a breakpoint, interrupts are off, and nothing happens while kprobes are switched off. */
static void on_function(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			struct ftrace_regs *saved)
{
	const struct ktracer_shortcut *shortcut;
	unsigned long flags;

	if (ktracer_kprobes_are_off())
		return;
	preempt_disable_notrace();
	local_irq_save(flags);
	hash_for_each_possible_rcu_notrace(shortcuts, shortcut, node, ip) {
		if (shortcut->ip == ip && !kprobe_gone(shortcut->kprobe))
			handle(shortcut->kprobe, saved, raw_irqs_disabled_flags(flags));
	}
	local_irq_restore(flags);
	preempt_enable_notrace();
}

static struct ftrace_ops ops;

/* Returns the address of the ftrace call, which a landing pad may have moved; or 0. */
static unsigned long filter_add(unsigned long func)
{
	unsigned long ip;

	for (ip = func + AARCH64_INSN_SIZE; ip <= func + KTRACER_FTRACE_OFFSET_MAX;
	     ip += AARCH64_INSN_SIZE)
		if (!ftrace_set_filter_ip(&ops, ip, 0, 0))
			return ip;
	return 0;
}

/**
 * ktracer_shortcut_open() - have ftrace call the pre_handler of a kprobe
 * @shortcut: must last as long as @kprobe
 * @kprobe: registered and disabled
 * @regs_size: how much of its registers the handler reads, besides those that lead to its caller
 *
 * Context: Process context. A canary must be registered until the shortcut has been closed.
 * Return: false if the kprobe has to be enabled instead.
 */
bool ktracer_shortcut_open(struct ktracer_shortcut *shortcut, struct kprobe *kprobe,
			   size_t regs_size)
{
	if (!KTRACER_RETURNS_ARE_BREAKPOINTS || system_uses_irq_prio_masking() || kprobe->offset ||
	    regs_size > SAVED_SIZE)
		return false;
	/* A filter that has been freed is not fit for use again. */
	if (!shortcut_count)
		ops = (struct ftrace_ops){ .func = on_function, .flags = FTRACE_OPS_FL_PERMANENT };
	shortcut->kprobe = kprobe;
	shortcut->ip = filter_add((unsigned long)kprobe->addr);
	if (!shortcut->ip || (!shortcut_count && register_ftrace_function(&ops))) {
		if (!shortcut_count)
			ftrace_free_filter(&ops);
		return false;
	}
	shortcut_count++;
	hash_add_rcu(shortcuts, &shortcut->node, shortcut->ip);
	return true;
}

/* Does nothing unless it is open. The handler may run until the kprobe has been unregistered. */
void ktracer_shortcut_close(struct ktracer_shortcut *shortcut)
{
	const struct ktracer_shortcut *other;

	if (!hash_hashed(&shortcut->node))
		return;
	hash_del_rcu(&shortcut->node);
	/* To ftrace an empty filter means every function. */
	if (!--shortcut_count) {
		unregister_ftrace_function(&ops);
		ftrace_free_filter(&ops);
		return;
	}
	hash_for_each_possible(shortcuts, other, node, shortcut->ip)
		if (other->ip == shortcut->ip)
			return;
	/* An address that stays behind finds no shortcut. */
	ftrace_set_filter_ip(&ops, shortcut->ip, 1, 0);
}
