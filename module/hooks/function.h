/* SPDX-License-Identifier: GPL-2.0-only */
/* What the hooks through ftrace share. */
#ifndef KTRACER_HOOKS_FUNCTION_H
#define KTRACER_HOOKS_FUNCTION_H

#include <linux/ftrace.h>

#include "hooks/hook.h"

struct ftrace_ops;

#ifdef CONFIG_DYNAMIC_FTRACE
int ktracer_function_register(const struct ktracer_hook *hook, struct ftrace_ops *ops,
			      ftrace_func_t handler, struct ktracer_error *error);
#endif

/* @items are those of one hook: strings, end to end, and then an empty one. */
int ktracer_filter_select(struct ftrace_ops *ops, const char *items, struct ktracer_error *error);
int ktracer_filter_add_module(struct ftrace_ops *ops, const char *items, struct module *module);
int ktracer_filter_remove_module(struct ftrace_ops *ops, struct module *module, bool only_init);
int ktracer_filter_try(unsigned long address, const char *name);

void ktracer_never_called(void);

#endif
