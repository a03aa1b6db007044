/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_COMPAT_VMCOREINFO_H
#define KTRACER_COMPAT_VMCOREINFO_H

#if defined(CONFIG_VMCORE_INFO)
#include <linux/vmcore_info.h>
#elif defined(CONFIG_CRASH_CORE)
#include <linux/crash_core.h>
#endif

/* The physical address of the kernel's VMCOREINFO note, or 0 if it is built without one. */
static inline u64 ktracer_vmcoreinfo_address(void)
{
#if defined(CONFIG_VMCORE_INFO) || defined(CONFIG_CRASH_CORE)
	return paddr_vmcoreinfo_note();
#else
	return 0;
#endif
}

#endif
