/* SPDX-License-Identifier: GPL-2.0-only */
/* The arm64 side of compat/arch.h. */
#ifndef KTRACER_COMPAT_ARCH_ARM64_H
#define KTRACER_COMPAT_ARCH_ARM64_H

#include <linux/kallsyms.h>
#include <linux/mm_types.h>
#include <linux/pgtable.h>
#include <linux/stdarg.h>
#include <asm/arch_timer.h>
#include <asm/debug-monitors.h>
#include <asm/unistd.h>
#include <asm/virt.h>

#define KTRACER_ABI_NATIVE_NAME "arm64"
#define KTRACER_ABI_COMPAT_NAME "arm"
#define KTRACER_COMPAT_EXECVE 11

#define KTRACER_IRQ_VECTORS(X) X(reschedule) X(call_function) X(irq_work)

static __always_inline u64 ktracer_arch_cycles(void)
{
	return __arch_counter_get_cntvct();
}

/*
 * A counter with an erratum has no vDSO mode, and is left to the kernel's own reading. So is one
 * whose firmware has not set the true frequency. A KVM host without VHE reads the physical counter,
 * since the virtual one may have a guest's offset.
 */
static inline bool ktracer_arch_counts_cycles(const struct clocksource *clock)
{
	u64 second = mul_u64_u32_shr(arch_timer_get_cntfrq(), clock->mult, clock->shift);
	char reader[KSYM_SYMBOL_LEN];

	sprint_symbol(reader, (unsigned long)arch_timer_read_counter);
	return clock->vdso_clock_mode != VDSO_CLOCKMODE_NONE &&
	       (is_kernel_in_hyp_mode() || !strstr(reader, "cntpct")) &&
	       abs((s64)second - NSEC_PER_SEC) < NSEC_PER_MSEC;
}

static __always_inline enum ktracer_syscall_abi ktracer_arch_syscall_abi(void)
{
	return is_compat_task() ? KTRACER_ABI_COMPAT : KTRACER_ABI_NATIVE;
}

/*
 * An exec keeps its number although it may have changed the ABI. It is known by the register for
 * that number, which it has cleared, and ends as the new ABI's execve.
 */
static __always_inline int ktracer_arch_syscall_nr(const struct pt_regs *regs)
{
	if (unlikely(is_compat_task()))
		return !regs->regs[7] && regs->syscallno > 0 ? KTRACER_COMPAT_EXECVE :
							       regs->syscallno;
	return unlikely(!regs->regs[8]) && regs->syscallno > 0 ? __NR_execve : regs->syscallno;
}

/* The result replaces the first argument in x0. */
static __always_inline u64 ktracer_arch_syscall_arg(const struct pt_regs *regs,
						    enum ktracer_syscall_abi abi, unsigned int n)
{
	u64 value = n ? regs->regs[n] : regs->orig_x0;

	return abi == KTRACER_ABI_NATIVE ? value : (u32)value;
}

static __always_inline size_t ktracer_arch_pointer_size(const struct pt_regs *regs)
{
	return compat_user_mode(regs) ? sizeof(u32) : sizeof(u64);
}

/* Removes the signature from a return address, of the kernel or a program. */
static __always_inline unsigned long ktracer_strip_pac(unsigned long address)
{
	register unsigned long lr asm("x30") = address;

	/* XPACLRI, as the hint that a CPU without pointer authentication ignores. */
	asm("hint #7" : "+r"(lr));
	return lr;
}

static inline unsigned long ktracer_arch_user_return_address(struct pt_regs *regs)
{
	return ktracer_strip_pac(procedure_link_pointer(regs));
}

static __always_inline unsigned long ktracer_arch_entry_stack_pointer(const struct pt_regs *regs)
{
	return regs->sp;
}

/* An exception saves the registers just below the kernel's stack pointer. */
static __always_inline bool ktracer_arch_regs_are_whole(const struct pt_regs *regs)
{
	return user_mode(regs) || regs->sp == (unsigned long)(regs + 1);
}

#define KTRACER_USER_REGS_SIZE sizeof(struct user_pt_regs)

static __always_inline unsigned long ktracer_arch_thread_pointer(void)
{
	return is_compat_task() ? current->thread.uw.tp_value : read_sysreg(tpidr_el0);
}

/* In a switch, the next task's page tables come before it is the current one. */
static __always_inline bool ktracer_has_own_page_tables(void)
{
	/* With large pages, the top tables of several processes share one. */
	const u64 table = GENMASK_ULL(47, 1);

	return current->mm &&
	       (system_uses_ttbr0_pan() ||
		!((read_sysreg(ttbr0_el1) ^ phys_to_ttbr(__pa(current->mm->pgd))) & table));
}

/* A program may keep a tag in the top byte of its pointers. */
static __always_inline u64 ktracer_arch_untagged(u64 address)
{
	return untagged_addr(address);
}

static __always_inline bool ktracer_arch_copy_from_user(void *to, const void __user *from,
							size_t size)
{
	size_t left = size;

	if (access_ok(from, size) && ktracer_has_own_page_tables()) {
		pagefault_disable();
		left = raw_copy_from_user(to, from, size);
		pagefault_enable();
	}
	return !left;
}

static __always_inline u64 ktracer_arch_cycles_to_ns(u64 cycles)
{
	return mul_u64_u32_div(cycles, NSEC_PER_SEC, arch_timer_get_cntfrq());
}

static __always_inline bool ktracer_arch_irqs_were_off(const struct pt_regs *regs)
{
#ifdef regs_irqs_disabled
	return regs_irqs_disabled(regs);
#else
	return !interrupts_enabled(regs);
#endif
}

static __always_inline bool ktracer_arch_is_breakpoint(const void *address)
{
	return READ_ONCE(*(const u32 *)address) == (u32)BRK64_OPCODE_KPROBES;
}

static inline bool ktracer_arch_is_probed(const void *address)
{
	return ktracer_arch_is_breakpoint(address);
}

/* It is not counted as an NMI here, but it keeps debug exceptions masked. */
static __always_inline bool ktracer_arch_is_in_breakpoint(void)
{
	return read_sysreg(daif) & PSR_D_BIT;
}

#define KTRACER_LOCKED_CLOCK_FUNCTION ""
#define KTRACER_KPROBES_DECODE_FUNCTIONS 0
#define KTRACER_BREAKPOINT_OFFSET PREEMPT_DISABLE_OFFSET

/* Newer kernels return through a breakpoint, which disables preemption once more. */
#ifdef KRETPROBES_BRK_IMM
#define KTRACER_RETURNS_ARE_BREAKPOINTS 1
#define KTRACER_RETURN_OFFSET (2 * PREEMPT_DISABLE_OFFSET)
#define ktracer_arch_irqs_off_at_return(regs) ktracer_arch_irqs_were_off(regs)
#else
#define KTRACER_RETURNS_ARE_BREAKPOINTS 0
#define KTRACER_RETURN_OFFSET PREEMPT_DISABLE_OFFSET
/* The trampoline does not save the priority mask. */
#define ktracer_arch_irqs_off_at_return(regs) raw_irqs_disabled()
#endif

#define KTRACER_NEAR_PARAMETERS u64 a, u64 b, u64 c, u64 d, u64 e, u64 f, u64 g, ...
#define KTRACER_NEAR_ARGUMENTS a, b, c, d, e, f, g
#define KTRACER_NEAR_WORDS 7

/* That is the first member of a va_list, whose name sparse does not know. */
/* clang-format off */
#define ktracer_arch_stacked_arguments()	\
	({					\
		const void *stacked;		\
		va_list rest;			\
						\
		va_start(rest, g);		\
		stacked = *(void **)&rest;	\
		va_end(rest);			\
		stacked;			\
	})
/* clang-format on */

#endif
