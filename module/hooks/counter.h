/* SPDX-License-Identifier: GPL-2.0-only */
/* Hooks that are a perf counter on every CPU. */
#ifndef KTRACER_HOOKS_COUNTER_H
#define KTRACER_HOOKS_COUNTER_H

#include <linux/perf_event.h>

#include "hooks/hook.h"

/**
 * struct ktracer_counter - the start of such a hook
 * @hook: its common part
 * @attr: what to count; set by its kind
 * @handler: what to call, with this as the counter's context; likewise
 * @events: each CPU's counter, or NULL
 * @is_enabled: whether they count
 * @node: among all such hooks
 */
struct ktracer_counter {
	struct ktracer_hook hook;
	struct perf_event_attr attr;
	perf_overflow_handler_t handler;
	struct perf_event *__percpu *events;
	bool is_enabled;
	struct list_head node;
};

int ktracer_counter_create(struct ktracer_counter *counter, struct ktracer_error *error);
int ktracer_counter_attach(struct ktracer_hook *hook, struct ktracer_error *error);
void ktracer_counter_detach(struct ktracer_hook *hook);
void ktracer_counter_release(struct ktracer_hook *hook);

static inline struct ktracer_counter *ktracer_to_counter(struct ktracer_hook *hook)
{
	return container_of(hook, struct ktracer_counter, hook);
}

#endif
