/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Calling a kprobe's handler from its function's ftrace call. x86 does that by itself, but arm64
 * takes two exceptions for each hit. The kprobe stays registered and disabled, so that the kernel
 * still judges its place and keeps its returns. The caller serializes opening and closing.
 */
#ifndef KTRACER_COMPAT_SHORTCUT_H
#define KTRACER_COMPAT_SHORTCUT_H

#include <linux/kprobes.h>

/**
 * struct ktracer_shortcut - zeroed at first, and opened at most once
 * @node: among the open ones
 * @ip: of the ftrace call
 * @kprobe: whose pre_handler it calls
 */
struct ktracer_shortcut {
	struct hlist_node node;
	unsigned long ip;
	struct kprobe *kprobe;
};

#ifdef KTRACER_SHORTCUTS
bool ktracer_shortcut_open(struct ktracer_shortcut *shortcut, struct kprobe *kprobe,
			   size_t regs_size);
void ktracer_shortcut_close(struct ktracer_shortcut *shortcut);
#else
static inline bool ktracer_shortcut_open(struct ktracer_shortcut *shortcut, struct kprobe *kprobe,
					 size_t regs_size)
{
	return false;
}

static inline void ktracer_shortcut_close(struct ktracer_shortcut *shortcut)
{
}
#endif

#endif
