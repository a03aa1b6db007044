// SPDX-License-Identifier: GPL-2.0-only
/* CPUs that go and come, and the machine's sleep. Every instance records them. */
#include <linux/cpuhotplug.h>
#include <linux/suspend.h>
#include <linux/timekeeping.h>
#include <linux/wait.h>
#include <trace/events/power.h>

#include "instance/instance.h"
#include "ring/wake.h"

static enum cpuhp_state outer_state, inner_state;

/* The sleep that is under way. The kernel's transition lock orders these. */
static bool is_asleep;
static u64 slept_before;

static int note_cpu(enum ktracer_type type, u32 cpu)
{
	ktracer_instances_write(type, &cpu, sizeof(cpu));
	/* Also for its writers, which cannot while it is marked offline. */
	wake_up_interruptible(&ktracer_readers);
	return 0;
}

static int on_starting(unsigned int cpu)
{
	return note_cpu(KTRACER_TYPE_cpu_starting, cpu);
}

static int on_online(unsigned int cpu)
{
	ktracer_instances_note_arrival(cpu);
	return note_cpu(KTRACER_TYPE_cpu_online, cpu);
}

static int on_stopping(unsigned int cpu)
{
	return note_cpu(KTRACER_TYPE_cpu_stopping, cpu);
}

static int on_offline(unsigned int cpu)
{
	return note_cpu(KTRACER_TYPE_cpu_offline, cpu);
}

/* How far CLOCK_BOOTTIME is ahead of CLOCK_MONOTONIC. */
static u64 slept_since_boot(void)
{
	return ktime_to_ns(ktime_mono_to_any(0, TK_OFFS_BOOT));
}

/* The timekeeper stops and starts again within these steps, with interrupts off throughout. */
static void hold_clock(const char *action, bool is_start)
{
	bool is_freeze = !strcmp(action, "timekeeping_freeze");

	if (is_start && (is_freeze || !strcmp(action, "syscore_suspend")))
		ktracer_clock_hold(true);
	else if (!irqs_disabled() || is_freeze || (!is_start && !strcmp(action, "syscore_resume")))
		ktracer_clock_hold(false);
}

static void on_sleep_step(void *data, const char *action, int value, bool is_start)
{
	bool is_machine = !strcmp(action, "machine_suspend");
	u64 slept;

	hold_clock(action, is_start);
	if (is_machine && is_start) {
		is_asleep = true;
		slept_before = slept_since_boot();
		ktracer_instances_write(KTRACER_TYPE_suspend, NULL, 0);
		return;
	}
	if (!is_asleep || is_start)
		return;
	/* With interrupts still off, the timekeeper has yet to learn how long the sleep was. */
	if (is_machine ? irqs_disabled() : strcmp(action, "syscore_resume"))
		return;
	is_asleep = false;
	slept = slept_since_boot() - slept_before;
	ktracer_instances_write(KTRACER_TYPE_resume, &slept, sizeof(slept));
}

static int on_transition(struct notifier_block *block, unsigned long step, void *data)
{
	bool is_under_way = step == PM_SUSPEND_PREPARE || step == PM_HIBERNATION_PREPARE ||
			    step == PM_RESTORE_PREPARE;

	ktracer_clock_hold(false);
	ktracer_clock_distrust_cycles(is_under_way);
	ktracer_wake_hold(is_under_way);
	return NOTIFY_OK;
}

static struct notifier_block transition = { .notifier_call = on_transition };

int __init ktracer_machine_init(void)
{
	/* These run on the controlling CPU, and the inner ones on the CPU itself. */
	int ret = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "ktracer/machine:prepare",
					    on_starting, on_offline);

	if (ret < 0)
		return ret;
	outer_state = ret;
	ret = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "ktracer/machine:online", on_online,
					on_stopping);
	if (ret < 0)
		goto remove_outer;
	inner_state = ret;
	ret = register_trace_suspend_resume(on_sleep_step, NULL);
	if (ret)
		goto remove_inner;
	/* This fails only if it is already registered. */
	register_pm_notifier(&transition);
	return 0;

remove_inner:
	cpuhp_remove_state_nocalls(inner_state);
remove_outer:
	cpuhp_remove_state_nocalls(outer_state);
	return ret;
}

void ktracer_machine_exit(void)
{
	unregister_pm_notifier(&transition);
	unregister_trace_suspend_resume(on_sleep_step, NULL);
	tracepoint_synchronize_unregister();
	cpuhp_remove_state_nocalls(inner_state);
	cpuhp_remove_state_nocalls(outer_state);
}
