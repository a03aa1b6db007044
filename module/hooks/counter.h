/* SPDX-License-Identifier: GPL-2.0-only */
/* Hooks that are a perf counter on every CPU. */
#ifndef KTRACER_HOOKS_COUNTER_H
#define KTRACER_HOOKS_COUNTER_H

#include <linux/perf_event.h>

#include "hooks/hook.h"

/**
 * struct ktracer_counter_cpu - a hook's counter on one CPU
 * @event: the counter, or NULL
 * @throttled_at: when perf stopped it for being too fast, if that was at its last sample; or 0
 * @delivered: hits of a trace event that perf has handed over, and that have yet to be ticked off
 */
struct ktracer_counter_cpu {
	struct perf_event *event;
	u64 throttled_at;
	long delivered;
};

/**
 * struct ktracer_counter - the start of such a hook
 * @hook: its common part
 * @attr: what to count; set by its kind
 * @handler: what to call, with this as the counter's context; likewise
 * @cpus: each CPU's part
 * @tracepoint: that of a trace event, unless it is of a syscall or a probe; else NULL
 * @missed: hits that perf kept from @handler; counted by its kind
 * @is_enabled: whether they count
 * @node: among the hooks that are renewed together
 */
struct ktracer_counter {
	struct ktracer_hook hook;
	struct perf_event_attr attr;
	perf_overflow_handler_t handler;
	struct ktracer_counter_cpu __percpu *cpus;
	struct tracepoint *tracepoint;
	atomic_long_t missed;
	bool is_enabled;
	struct list_head node;
};

/* At each level of context, whether one of our handlers is running. */
DECLARE_PER_CPU(u8[KTRACER_LEVELS], ktracer_counter_depths);

/* Around a handler, with preemption disabled. */
static inline void ktracer_counter_enter(void)
{
	__this_cpu_inc(ktracer_counter_depths[interrupt_context_level()]);
}

static inline void ktracer_counter_leave(void)
{
	__this_cpu_dec(ktracer_counter_depths[interrupt_context_level()]);
}

static inline bool ktracer_counter_is_inside(void)
{
	return __this_cpu_read(ktracer_counter_depths[interrupt_context_level()]);
}

int ktracer_counter_create(struct ktracer_counter *counter, struct ktracer_error *error);
int ktracer_counter_attach(struct ktracer_hook *hook, struct ktracer_error *error);
void ktracer_counter_detach(struct ktracer_hook *hook);
void ktracer_counter_release(struct ktracer_hook *hook);

static inline struct ktracer_counter *ktracer_to_counter(struct ktracer_hook *hook)
{
	return container_of(hook, struct ktracer_counter, hook);
}

/* Whether it counts nanoseconds. */
static inline bool ktracer_counter_is_clock(const struct ktracer_counter *counter)
{
	return counter->attr.type == PERF_TYPE_SOFTWARE &&
	       counter->attr.config <= PERF_COUNT_SW_TASK_CLOCK;
}

#endif
