/* SPDX-License-Identifier: GPL-2.0-only */
/* How tracepoints differ between kernels. */
#ifndef KTRACER_COMPAT_TRACEPOINT_H
#define KTRACER_COMPAT_TRACEPOINT_H

#include <linux/preempt.h>
#include <linux/tracepoint.h>
#include <linux/version.h>

/* Older kernels disable preemption around every handler; newer ones leave it to the handler. */
#define KTRACER_TRACEPOINTS_PREEMPTIBLE (LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0))

static __always_inline void ktracer_tracepoint_enter(void)
{
	if (KTRACER_TRACEPOINTS_PREEMPTIBLE)
		preempt_disable_notrace();
}

static __always_inline void ktracer_tracepoint_leave(void)
{
	if (KTRACER_TRACEPOINTS_PREEMPTIBLE)
		preempt_enable_notrace();
}

#define ktracer_handler_fits(name, handler) \
	__same_type(check_trace_callback_type_##name, void(typeof(handler)))

/*
 * Whichever of two handlers has the prototype of this kernel's tracepoint. Asking the compiler, and
 * not the version, also suits kernels with backports.
 */
#define KTRACER_EITHER(name, one, other) \
	__builtin_choose_expr(ktracer_handler_fits(name, one), one, other)

#endif
