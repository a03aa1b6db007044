// SPDX-License-Identifier: GPL-2.0-only
/*
 * Waking the readers, on behalf of a writer in any context. They are few and share one queue, so
 * that no work in flight belongs to an instance.
 */
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/percpu.h>
#include <linux/wait.h>

#include "ring/wake.h"

DECLARE_WAIT_QUEUE_HEAD(ktracer_readers);

static bool held;

static void relay_wake(struct kthread_work *work)
{
	wake_up_interruptible(&ktracer_readers);
}

/*
 * Under PREEMPT_RT the queue's lock sleeps, so a thread must take it. The kernel's irq_work thread
 * is bound to the writer's CPU, where a real-time task can starve it. This one runs on any.
 */
static struct kthread_worker relay;
static struct task_struct *relay_thread;
static DEFINE_KTHREAD_WORK(relay_work, relay_wake);

static void wake_relay(struct irq_work *work)
{
	kthread_queue_work(&relay, &relay_work);
}

static void wake_directly(struct irq_work *work)
{
	wake_up_interruptible(&ktracer_readers);
}

/* One for each CPU: a shared one would stay claimed by a CPU that has its interrupts off. */
static DEFINE_PER_CPU(struct irq_work, wake_work);

/**
 * ktracer_wake_readers() - have every reader look at its rings and its trigger
 *
 * An irq_work whose interrupt never comes blocks its CPU's list, and whoever waits for it. So
 * none is queued on a CPU that is dying, or while the interrupt controller may lose its state.
 * The readers are woken when either is over.
 *
 * Context: Any context, with preemption disabled.
 */
void ktracer_wake_readers(void)
{
	if (arch_test_bit(raw_smp_processor_id(), cpumask_bits(cpu_online_mask)) &&
	    !READ_ONCE(held))
		irq_work_queue(raw_cpu_ptr(&wake_work));
}

/* Keeps writers from waking the readers, which are frozen, while the machine sleeps. */
void ktracer_wake_hold(bool is_held)
{
	WRITE_ONCE(held, is_held);
	if (!is_held)
		wake_up_interruptible(&ktracer_readers);
}

int __init ktracer_wake_init(void)
{
	unsigned int cpu;

	/* Not statically: older kernels do not relocate the pointers in a module's per-CPU data. */
	for_each_possible_cpu(cpu)
		per_cpu(wake_work, cpu) = IS_ENABLED(CONFIG_PREEMPT_RT) ?
						  IRQ_WORK_INIT_HARD(wake_relay) :
						  IRQ_WORK_INIT(wake_directly);
	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		return 0;
	kthread_init_worker(&relay);
	relay_thread = kthread_run(kthread_worker_fn, &relay, KBUILD_MODNAME);
	if (IS_ERR(relay_thread))
		return PTR_ERR(relay_thread);
	/* The scheduler moves a real-time task at once to a CPU where it can run. */
	sched_set_fifo_low(relay_thread);
	return 0;
}

/* Called once no writer is left. */
void ktracer_wake_exit(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(per_cpu_ptr(&wake_work, cpu));
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		kthread_stop(relay_thread);
}
