// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel has two switches that silence every kprobe and tell nobody. A list with kernel probes
 * has this hook too, which locks the one and watches the other.
 */
#include "compat/canary.h"
#include "hooks/function.h"
#include "hooks/site.h"

/**
 * struct switches_hook - the hook
 * @hook: its common part
 * @ops: traces nothing; while it is registered, kernel.ftrace_enabled cannot be cleared
 * @canary: a breakpoint that goes when debugfs's kprobes/enabled is cleared
 * @is_disarmed: whether it was gone at the last look
 * @outages: how often it was found to have gone
 */
struct switches_hook {
	struct ktracer_hook hook;
#ifdef CONFIG_KPROBES_ON_FTRACE
	struct ftrace_ops ops;
#endif
	struct kprobe canary;
	bool is_disarmed;
	unsigned long outages;
};

static struct switches_hook *to_switches_hook(struct ktracer_hook *hook)
{
	return container_of(hook, struct switches_hook, hook);
}

/* For a probe that is being prepared, whose list has this hook by then. */
int ktracer_switches_check(struct ktracer_error *error)
{
	if (!ktracer_kprobes_are_off())
		return 0;
	return ktracer_refuse(error, -EBUSY,
			      "kprobes are switched off; write 1 to kprobes/enabled in debugfs");
}

static int switches_prepare(struct ktracer_hook *hook, struct ktracer_plan *plan)
{
	struct switches_hook *self = to_switches_hook(hook);
	int err = ktracer_canary_register(&self->canary);

	if (err)
		return err;
	err = ktracer_switches_check(plan->error);
	if (err)
		unregister_kprobe(&self->canary);
	return err;
}

static void switches_missed(struct ktracer_hook *hook, struct ktracer_misses *misses)
{
	struct switches_hook *self = to_switches_hook(hook);

	misses->goes_on = ktracer_kprobes_are_off();
	self->outages += misses->goes_on && !self->is_disarmed;
	self->is_disarmed = misses->goes_on;
	misses->count = self->outages;
	misses->cause = KTRACER_LOST_DISARMED;
}

static void switches_release(struct ktracer_hook *hook)
{
	unregister_kprobe(&to_switches_hook(hook)->canary);
}

#ifdef CONFIG_KPROBES_ON_FTRACE
static void on_function(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			struct ftrace_regs *regs)
{
}

static int switches_attach(struct ktracer_hook *hook, struct ktracer_error *error)
{
	struct ftrace_ops *ops = &to_switches_hook(hook)->ops;
	int err = ktracer_filter_select(ops, "", error);

	err = err ?: ktracer_function_register(hook, ops, on_function, error);
	if (err)
		ftrace_free_filter(ops);
	return err;
}

static void switches_detach(struct ktracer_hook *hook)
{
	unregister_ftrace_function(&to_switches_hook(hook)->ops);
	ftrace_free_filter(&to_switches_hook(hook)->ops);
}
#else
static int switches_attach(struct ktracer_hook *hook, struct ktracer_error *error)
{
	return 0;
}

static void switches_detach(struct ktracer_hook *hook)
{
}
#endif

static const struct ktracer_hook_ops switches_ops = {
	.size = sizeof(struct switches_hook),
	.prepare = switches_prepare,
	.attach = switches_attach,
	.missed = switches_missed,
	.detach = switches_detach,
	.release = switches_release,
};

/* Comes before the probes in a plan, so that it is attached first and detached last. */
int ktracer_plan_switches(struct ktracer_plan *plan)
{
	return PTR_ERR_OR_ZERO(ktracer_plan_add(plan, &switches_ops, "kernel probes"));
}
