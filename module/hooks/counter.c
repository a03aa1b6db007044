// SPDX-License-Identifier: GPL-2.0-only
/* Keeping a perf counter on each CPU. One whose CPU has gone offline never counts again. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cpuhotplug.h>
#include <linux/trace_events.h>
#include <linux/workqueue.h>

#include "hooks/counter.h"

/* How long a CPU that is starting waits for its counters. */
#define RENEWAL_TIMEOUT HZ

/**
 * struct counter_group - hooks whose counters are renewed together
 * @lock: protects @counters, and their counters on each CPU
 * @counters: the hooks
 * @arrived: the CPUs that have yet to get theirs
 * @renewal: gives them those
 */
struct counter_group {
	struct mutex lock; /* see above */
	struct list_head counters;
	struct cpumask arrived;
	struct work_struct renewal;
};

/* perf switches the late ones on by a static key, which has to wait for the end of the hotplug. */
static struct counter_group prompt, late;
static struct cpumask renewed;
static DECLARE_WAIT_QUEUE_HEAD(renewals);
static enum cpuhp_state hotplug_state;

DEFINE_PER_CPU(u8[KTRACER_LEVELS], ktracer_counter_depths);

static struct counter_group *group_of(const struct ktracer_counter *counter)
{
	bool has_key = counter->attr.type == PERF_TYPE_SOFTWARE &&
		       !ktracer_counter_is_clock(counter);

	return has_key ? &late : &prompt;
}

/* If the PMU has no room for a pinned counter, perf only marks it. */
static int counter_enable(struct perf_event *event)
{
	perf_event_enable(event);
	return READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR ? -ENOSPC : 0;
}

/* Returns -ENOENT for a CPU that is offline, or whose PMU is of another kind. */
static int counter_renew(struct ktracer_counter *counter, unsigned int cpu)
{
	struct ktracer_counter_cpu *slot = per_cpu_ptr(counter->cpus, cpu);
	struct perf_event *old = slot->event, *event;

	lockdep_assert_held(&group_of(counter)->lock);

	event = perf_event_create_kernel_counter(&counter->attr, cpu, NULL, counter->handler,
						 counter);
	if (IS_ERR(event))
		return PTR_ERR(event) == -ENODEV ? -ENOENT : PTR_ERR(event);
#ifdef CONFIG_EVENT_TRACING
	if (!counter->tracepoint && event->tp_event &&
	    event->tp_event->flags & TRACE_EVENT_FL_TRACEPOINT)
		counter->tracepoint = event->tp_event->tp;
#endif
	slot->event = event;
	/* The old counter goes last: with none at all, its tracepoint would be set up anew. */
	if (old)
		perf_event_release_kernel(old);
	WRITE_ONCE(slot->throttled_at, 0);
	return counter->is_enabled ? counter_enable(event) : 0;
}

static void counters_renew(struct work_struct *work)
{
	struct counter_group *group = container_of(work, struct counter_group, renewal);
	struct ktracer_counter *counter;
	unsigned int cpu;
	int err;

	mutex_lock(&group->lock);
	for_each_possible_cpu(cpu) {
		if (!cpumask_test_and_clear_cpu(cpu, &group->arrived))
			continue;
		list_for_each_entry(counter, &group->counters, node) {
			err = counter_renew(counter, cpu);
			if (!err || err == -ENOENT)
				continue;
			pr_warn_ratelimited("%s is not recorded on CPU %u: %pe\n",
					    counter->hook.name, cpu, ERR_PTR(err));
			atomic_inc(&counter->hook.sink->unarmed);
		}
		if (group == &prompt) {
			cpumask_set_cpu(cpu, &renewed);
			wake_up(&renewals);
		}
	}
	mutex_unlock(&group->lock);
}

static void group_note_cpu(struct counter_group *group, unsigned int cpu)
{
	cpumask_set_cpu(cpu, &group->arrived);
	queue_work(system_highpri_wq, &group->renewal);
}

/*
 * Making a counter takes locks that nest outside the hotplug lock, so a worker does it. The CPU
 * waits, since tasks come to it next. Only for a while: the holder of one may be waiting for us.
 */
static int counters_note_cpu(unsigned int cpu)
{
	cpumask_clear_cpu(cpu, &renewed);
	group_note_cpu(&prompt, cpu);
	group_note_cpu(&late, cpu);
	wait_event_timeout(renewals, cpumask_test_cpu(cpu, &renewed), RENEWAL_TIMEOUT);
	return 0;
}

static int counter_populate(struct ktracer_counter *counter)
{
	int err, result = -ENOENT;
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		err = counter_renew(counter, cpu);
		if (!err)
			result = 0;
		else if (err != -ENOENT)
			return err;
	}
	return result;
}

/**
 * ktracer_counter_create() - make a hook's counters, disabled, on the CPUs that have such a thing
 * @counter: with its attributes and handler; needs no releasing after a failure
 * @error: why perf refused them
 *
 * Context: Process context.
 * Return: 0 or a negative errno.
 */
int ktracer_counter_create(struct ktracer_counter *counter, struct ktracer_error *error)
{
	struct counter_group *group = group_of(counter);
	int err;

	counter->attr.size = sizeof(counter->attr);
	counter->attr.disabled = 1;
	counter->attr.pinned = 1;
	counter->cpus = alloc_percpu(struct ktracer_counter_cpu);
	if (!counter->cpus)
		return -ENOMEM;
	mutex_lock(&group->lock);
	list_add_tail(&counter->node, &group->counters);
	err = counter_populate(counter);
	mutex_unlock(&group->lock);
	if (!err)
		return 0;
	ktracer_counter_release(&counter->hook);
	if (counter->attr.type != PERF_TYPE_TRACEPOINT && (err == -ENOENT || err == -EOPNOTSUPP))
		return ktracer_refuse(error, err, KTRACER_ITEM "no PMU here can sample that",
				      counter->hook.name);
	return ktracer_refuse(error, err, KTRACER_ITEM "perf refused it: %pe", counter->hook.name,
			      ERR_PTR(err));
}

static int counter_switch(struct ktracer_counter *counter, bool is_enabled)
{
	struct perf_event *event;
	unsigned int cpu;
	int err = 0;

	mutex_lock(&group_of(counter)->lock);
	counter->is_enabled = is_enabled;
	for_each_possible_cpu(cpu) {
		event = per_cpu_ptr(counter->cpus, cpu)->event;
		if (event && is_enabled)
			err = err ?: counter_enable(event);
		else if (event)
			perf_event_disable(event);
	}
	mutex_unlock(&group_of(counter)->lock);
	return err;
}

int ktracer_counter_attach(struct ktracer_hook *hook, struct ktracer_error *error)
{
	int err = counter_switch(ktracer_to_counter(hook), true);

	if (!err)
		return 0;
	ktracer_counter_detach(hook);
	return ktracer_refuse(error, err, KTRACER_ITEM "the PMU has no counter free; sample fewer",
			      hook->name);
}

void ktracer_counter_detach(struct ktracer_hook *hook)
{
	counter_switch(ktracer_to_counter(hook), false);
}

void ktracer_counter_release(struct ktracer_hook *hook)
{
	struct ktracer_counter *counter = ktracer_to_counter(hook);
	unsigned int cpu;

	mutex_lock(&group_of(counter)->lock);
	list_del(&counter->node);
	mutex_unlock(&group_of(counter)->lock);
	for_each_possible_cpu(cpu)
		if (per_cpu_ptr(counter->cpus, cpu)->event)
			perf_event_release_kernel(per_cpu_ptr(counter->cpus, cpu)->event);
	free_percpu(counter->cpus);
}

static void group_init(struct counter_group *group)
{
	mutex_init(&group->lock);
	INIT_LIST_HEAD(&group->counters);
	INIT_WORK(&group->renewal, counters_renew);
}

int ktracer_counters_init(void)
{
	int state;

	group_init(&prompt);
	group_init(&late);
	state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "ktracer/counters:online",
					  counters_note_cpu, NULL);
	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void ktracer_counters_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	cancel_work_sync(&prompt.renewal);
	cancel_work_sync(&late.renewal);
}
