// SPDX-License-Identifier: GPL-2.0-only
/* Keeping a perf counter on each CPU. One whose CPU has gone offline never counts again. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cpuhotplug.h>
#include <linux/workqueue.h>

#include "hooks/counter.h"

static DEFINE_MUTEX(counters_lock);
static LIST_HEAD(counters);
static struct cpumask arrived;
static enum cpuhp_state hotplug_state;

/* The old counter goes last: with no counter at all, its tracepoint would be set up anew. */
static int counter_renew(struct ktracer_counter *counter, unsigned int cpu)
{
	struct perf_event **slot = per_cpu_ptr(counter->events, cpu), *event;

	lockdep_assert_held(&counters_lock);

	event = perf_event_create_kernel_counter(&counter->attr, cpu, NULL, counter->handler,
						 counter);
	if (IS_ERR(event))
		return cpu_online(cpu) ? PTR_ERR(event) : 0;
	if (*slot)
		perf_event_release_kernel(*slot);
	*slot = event;
	if (counter->is_enabled)
		perf_event_enable(event);
	return 0;
}

static void counters_renew(struct work_struct *work)
{
	struct ktracer_counter *counter;
	unsigned int cpu;
	int err;

	mutex_lock(&counters_lock);
	for_each_possible_cpu(cpu) {
		if (!cpumask_test_and_clear_cpu(cpu, &arrived))
			continue;
		list_for_each_entry(counter, &counters, node) {
			err = counter_renew(counter, cpu);
			if (!err)
				continue;
			pr_warn_ratelimited("%s is not recorded on CPU %u: %pe\n",
					    counter->hook.name, cpu, ERR_PTR(err));
			atomic_inc(&counter->hook.sink->unarmed);
		}
	}
	mutex_unlock(&counters_lock);
}

static DECLARE_WORK(renewal, counters_renew);

/* Making a counter takes locks that nest outside the hotplug lock, so it cannot be done here. */
static int counters_note_cpu(unsigned int cpu)
{
	cpumask_set_cpu(cpu, &arrived);
	queue_work(system_highpri_wq, &renewal);
	return 0;
}

/**
 * ktracer_counter_create() - make a hook's counters, disabled
 * @counter: with its attributes and handler; needs no releasing after a failure
 * @error: why perf refused them
 *
 * Context: Process context.
 * Return: 0 or a negative errno.
 */
int ktracer_counter_create(struct ktracer_counter *counter, struct ktracer_error *error)
{
	unsigned int cpu;
	int err = 0;

	counter->attr.size = sizeof(counter->attr);
	counter->attr.disabled = 1;
	counter->attr.pinned = 1;
	counter->events = alloc_percpu(struct perf_event *);
	if (!counter->events)
		return -ENOMEM;
	mutex_lock(&counters_lock);
	list_add_tail(&counter->node, &counters);
	for_each_online_cpu(cpu)
		err = err ?: counter_renew(counter, cpu);
	mutex_unlock(&counters_lock);
	if (!err)
		return 0;
	ktracer_counter_release(&counter->hook);
	if (counter->attr.type != PERF_TYPE_TRACEPOINT && (err == -ENOENT || err == -EOPNOTSUPP))
		return ktracer_refuse(error, err, KTRACER_ITEM "no PMU here can sample that",
				      counter->hook.name);
	return ktracer_refuse(error, err, KTRACER_ITEM "perf refused it: %pe", counter->hook.name,
			      ERR_PTR(err));
}

static void counter_switch(struct ktracer_counter *counter, bool is_enabled)
{
	struct perf_event *event;
	unsigned int cpu;

	mutex_lock(&counters_lock);
	counter->is_enabled = is_enabled;
	for_each_possible_cpu(cpu) {
		event = *per_cpu_ptr(counter->events, cpu);
		if (event && is_enabled)
			perf_event_enable(event);
		else if (event)
			perf_event_disable(event);
	}
	mutex_unlock(&counters_lock);
}

int ktracer_counter_attach(struct ktracer_hook *hook, struct ktracer_error *error)
{
	counter_switch(ktracer_to_counter(hook), true);
	return 0;
}

void ktracer_counter_detach(struct ktracer_hook *hook)
{
	counter_switch(ktracer_to_counter(hook), false);
}

void ktracer_counter_release(struct ktracer_hook *hook)
{
	struct ktracer_counter *counter = ktracer_to_counter(hook);
	unsigned int cpu;

	mutex_lock(&counters_lock);
	list_del(&counter->node);
	mutex_unlock(&counters_lock);
	for_each_possible_cpu(cpu)
		if (*per_cpu_ptr(counter->events, cpu))
			perf_event_release_kernel(*per_cpu_ptr(counter->events, cpu));
	free_percpu(counter->events);
}

int ktracer_counters_init(void)
{
	int state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "ktracer/counters:online",
					      counters_note_cpu, NULL);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void ktracer_counters_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	cancel_work_sync(&renewal);
}
