// SPDX-License-Identifier: GPL-2.0-only
/* "function:GLOB". All the globs of a list share one hook, so that no call is recorded twice. */
#include <linux/cpu.h>
#include <linux/ctype.h>
#include <linux/ftrace.h>
#include <linux/slab.h>

#include "hooks/hook.h"
#include "hooks/kprobe.h"

#define GLOBS_MAX 256

struct function_hook {
	struct ktracer_hook hook;
	unsigned int globs;
	struct ftrace_ops ops;
};

static struct function_hook *to_function_hook(struct ktracer_hook *hook)
{
	return container_of(hook, struct function_hook, hook);
}

/* RCU may not be watching here, so nothing that this reads is freed through it. */
static void on_function(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			struct ftrace_regs *regs)
{
	struct function_hook *self = container_of(ops, struct function_hook, ops);
	struct ktracer_sink *sink = self->hook.sink;
	struct ktracer_function_event *event;
	struct ktracer_writer writer;

	if (!ktracer_sink_wants(sink, current))
		return;

	preempt_disable_notrace();
	if (likely(raw_cpu_read(*sink->function_hook) == self) &&
	    ktracer_begin(&writer, sink, ktracer_context() | KTRACER_TYPE_function, event)) {
		event->func = ip;
		event->caller = parent_ip;
		ktracer_end(&writer, event);
	}
	preempt_enable_notrace();
}

/* ftrace reads a leading digit as an index, a leading '!' as negation and ':' as a command. */
static bool is_plain_glob(const char *glob)
{
	return *glob && !isdigit(*glob) && *glob != '!' && !strchr(glob, ':');
}

static int function_select(struct ftrace_ops *ops, const char *item, struct ktracer_error *error)
{
	const char *glob = ktracer_item_argument(item);
	unsigned long address = 0;
	int err = -EINVAL;
	char *copy;

	if (is_plain_glob(glob)) {
		/* ftrace writes to it. */
		copy = kstrdup(glob, GFP_KERNEL);
		if (!copy)
			return -ENOMEM;
		err = ftrace_set_filter(ops, copy, strlen(copy), 0);
		kfree(copy);
	}
	if (err != -EINVAL)
		return err;

	/* ftrace knows an address under only one of its names, and not as MODULE:FUNC. */
	if (IS_ENABLED(CONFIG_KPROBES) && *glob && !strpbrk(glob, "*?["))
		address = ktracer_kprobe_resolve(glob);
	if (address)
		err = ftrace_set_filter_ip(ops, address, 0, 0);
	if (err != -EINVAL)
		return err;
	return ktracer_refuse(error, -ENOENT,
			      KTRACER_ITEM "no function that ftrace can trace has such a name",
			      item);
}

static int function_prepare(struct ktracer_hook *hook, struct ktracer_error *error)
{
	struct ftrace_ops *ops = &to_function_hook(hook)->ops;
	char *items = kstrdup(hook->name, GFP_KERNEL), *rest = items, *item;
	bool all = false;
	int err = 0;

	if (!items)
		return -ENOMEM;
	ops->func = on_function;
	/* Otherwise kernel.ftrace_enabled=0 would silence it, and nobody would know. */
	ops->flags = FTRACE_OPS_FL_PERMANENT;
	while (!err && (item = strsep(&rest, " "))) {
		if (!strcmp(item, "function:*"))
			all = true;
		else
			err = function_select(ops, item, error);
	}
	kfree(items);

	/* An empty filter takes every function, also those of modules to come. */
	if (!err && all)
		err = ftrace_set_filter(ops, NULL, 0, 1);
	if (err)
		ftrace_free_filter(ops);
	return err;
}

static int function_attach(struct ktracer_hook *hook, struct ktracer_error *error)
{
	int err = register_ftrace_function(&to_function_hook(hook)->ops);

	if (err == -EBUSY)
		return ktracer_refuse(error, err, KTRACER_ITEM "set kernel.ftrace_enabled to 1",
				      hook->name);
	return err;
}

static int function_activate_cpu(void *data)
{
	struct function_hook *self = data;

	this_cpu_write(*self->hook.sink->function_hook, self);
	return 0;
}

/*
 * ftrace calls the old and the new hook of a function with preemption disabled. A task on that CPU
 * therefore cannot come between them, and exactly one records each call.
 */
static void function_activate(struct ktracer_hook *hook)
{
	struct function_hook *self = to_function_hook(hook);
	unsigned int cpu;

	cpus_read_lock();
	for_each_possible_cpu(cpu)
		if (smp_call_on_cpu(cpu, function_activate_cpu, self, false))
			*per_cpu_ptr(hook->sink->function_hook, cpu) = self;
	cpus_read_unlock();
}

/* For an ftrace_ops on the heap, unregistering waits until no task is in its handler. */
static void function_detach(struct ktracer_hook *hook)
{
	struct function_hook *self = to_function_hook(hook);
	unsigned int cpu;

	unregister_ftrace_function(&self->ops);
	for_each_possible_cpu(cpu)
		if (*per_cpu_ptr(hook->sink->function_hook, cpu) == self)
			*per_cpu_ptr(hook->sink->function_hook, cpu) = NULL;
}

static void function_release(struct ktracer_hook *hook)
{
	ftrace_free_filter(&to_function_hook(hook)->ops);
}

static const struct ktracer_hook_ops function_ops = {
	.size = sizeof(struct function_hook),
	.prepare = function_prepare,
	.attach = function_attach,
	.activate = function_activate,
	.detach = function_detach,
	.release = function_release,
};

int ktracer_plan_function(struct ktracer_plan *plan, const char *item)
{
	struct ktracer_hook *hook = ktracer_hook_find(&plan->hooks, &function_ops, NULL);
	char *name;

	if (!hook)
		return PTR_ERR_OR_ZERO(ktracer_plan_add(plan, &function_ops, item));
	/* Each costs a pass over all the kernel's functions. */
	if (++to_function_hook(hook)->globs == GLOBS_MAX)
		return ktracer_refuse(plan->error, -E2BIG,
				      "the event list has more than %d function globs", GLOBS_MAX);
	name = kasprintf(GFP_KERNEL, "%s %s", hook->name, item);
	if (!name)
		return -ENOMEM;
	kfree(hook->name);
	hook->name = name;
	return 0;
}
