// SPDX-License-Identifier: GPL-2.0-only
/* "uprobe:" and "ucall:". */
#include <linux/namei.h>

#include "compat/uprobe.h"
#include "hooks/hook.h"

struct uprobe_hook {
	struct ktracer_hook hook;
	struct ktracer_spec spec;
	struct path path;
	struct ktracer_uprobe probe;
};

/* Whether any probe has been unregistered since the last wait for their handlers. */
static DEFINE_MUTEX(pending_lock);
static bool is_pending;

static struct uprobe_hook *to_uprobe_hook(struct ktracer_hook *hook)
{
	return container_of(hook, struct uprobe_hook, hook);
}

/* The kernel keeps nothing from an entry for its return, so a task's outermost call is timed. */
static void watch_entry(struct ktracer_sink *sink, struct pt_regs *regs)
{
	struct ktracer_task_slot *slot = ktracer_tasks_find(&sink->tasks, current->pid);

	if (slot && (!slot->watched_since || user_stack_pointer(regs) >= slot->watched_sp)) {
		slot->watched_since = ktracer_clock_read();
		slot->watched_sp = user_stack_pointer(regs);
	}
	ktracer_trigger_hit(sink, KTRACER_CONTEXT_TASK, &(struct ktracer_origin){ .regs = regs });
}

static void watch_return(struct ktracer_sink *sink, struct pt_regs *regs)
{
	struct ktracer_task_slot *slot = ktracer_tasks_find(&sink->tasks, current->pid);
	const struct ktracer_origin origin = { .regs = regs };
	struct ktracer_occurrence call = {
		.task = current,
		.result = regs_return_value(regs),
		.origin = &origin,
	};

	if (slot && user_stack_pointer(regs) > slot->watched_sp)
		swap(slot->watched_since, call.entered);
	if (ktracer_trigger_measures(&sink->trigger))
		ktracer_trigger_test(sink, KTRACER_CONTEXT_TASK, &call);
}

static KTRACER_UPROBE_HANDLER(on_hit, struct uprobe_consumer *consumer, struct pt_regs *regs)
{
	struct uprobe_hook *self = container_of(consumer, struct uprobe_hook, probe.consumer);
	struct ktracer_sink *sink = self->hook.sink;

	if (!ktracer_sink_wants(sink, current))
		return 0;
	ktracer_fetches_fault_in(&self->spec.fetches, regs);
	preempt_disable_notrace();
	ktracer_fetches_write(sink, KTRACER_CONTEXT_TASK | self->spec.type,
			      instruction_pointer(regs), &self->spec.fetches, regs);
	if (self->spec.flags & KTRACER_ITEM_STACK)
		ktracer_stack_write(sink, KTRACER_CONTEXT_TASK,
				    &(struct ktracer_origin){ .regs = regs });
	if (self->spec.flags & KTRACER_ITEM_TRIGGER)
		watch_entry(sink, regs);
	preempt_enable_notrace();
	return 0;
}

static KTRACER_UPROBE_HANDLER(on_return, struct uprobe_consumer *consumer, unsigned long func,
			      struct pt_regs *regs)
{
	struct uprobe_hook *self = container_of(consumer, struct uprobe_hook, probe.consumer);
	struct ktracer_sink *sink = self->hook.sink;
	struct ktracer_return_event *event;
	struct ktracer_writer writer;

	if (!ktracer_sink_wants(sink, current))
		return 0;
	preempt_disable_notrace();
	if (ktracer_begin(&writer, sink, KTRACER_CONTEXT_TASK | self->spec.return_type, event)) {
		event->func = func;
		event->ret = regs_return_value(regs);
		ktracer_field(event, entered) = 0;
		ktracer_field(event, common_sp) = ktracer_arch_entry_stack_pointer(regs);
		ktracer_end(&writer, event);
	}
	if (self->spec.flags & KTRACER_ITEM_TRIGGER)
		watch_return(sink, regs);
	preempt_enable_notrace();
	return 0;
}

/* Replaces each %XX by its byte. */
static bool unescape(char *path)
{
	const char *from = path;
	char digits[3];

	for (; *from; path++) {
		if (*from != '%') {
			*path = *from++;
			continue;
		}
		strscpy(digits, from + 1, sizeof(digits));
		if (strlen(digits) < 2 || kstrtou8(digits, 16, path) || !*path)
			return false;
		from += 3;
	}
	*path = '\0';
	return true;
}

static int uprobe_find_file(struct uprobe_hook *self, struct ktracer_error *error)
{
	const char *item = self->hook.name;
	int err;

	if (!self->spec.address || !unescape(self->spec.name))
		return ktracer_refuse(error, -EINVAL,
				      KTRACER_ITEM "the module takes only PATH=OFFSET; use %s",
				      item, "ktrace-read --set");
	err = kern_path(self->spec.name, LOOKUP_FOLLOW, &self->path);
	if (err)
		return ktracer_refuse(error, err, KTRACER_ITEM "cannot find the file: %pe", item,
				      ERR_PTR(err));
	if (!d_is_reg(self->path.dentry)) {
		path_put(&self->path);
		return ktracer_refuse(error, -EINVAL, KTRACER_ITEM "not a regular file", item);
	}
	self->probe.inode = d_real_inode(self->path.dentry);
	self->probe.offset = self->spec.address;
	return 0;
}

static int uprobe_prepare(struct ktracer_hook *hook, struct ktracer_plan *plan)
{
	struct uprobe_hook *self = to_uprobe_hook(hook);
	bool is_call = strstarts(hook->name, "ucall:");
	struct ktracer_spec *spec = &self->spec;
	int err = ktracer_spec_parse(spec, hook->name, plan->error);

	if (err)
		return err;
	spec->type = spec->type ?: is_call ? KTRACER_TYPE_call_enter : KTRACER_TYPE_uprobe;
	spec->return_type = spec->return_type ?: KTRACER_TYPE_call_exit;
	self->probe.consumer.handler = on_hit;
	self->probe.consumer.ret_handler = is_call ? on_return : NULL;
	err = uprobe_find_file(self, plan->error);
	if (err)
		ktracer_spec_destroy(spec);
	return err;
}

static int uprobe_attach(struct ktracer_hook *hook, struct ktracer_error *error)
{
	int err = ktracer_uprobe_register(&to_uprobe_hook(hook)->probe);

	if (err == -EIO)
		return ktracer_refuse(error, err, KTRACER_ITEM "its filesystem allows no uprobes",
				      hook->name);
	return err;
}

static void uprobe_detach(struct ktracer_hook *hook)
{
	ktracer_uprobe_unregister(&to_uprobe_hook(hook)->probe);
	mutex_lock(&pending_lock);
	is_pending = true;
	mutex_unlock(&pending_lock);
}

static void uprobe_release(struct ktracer_hook *hook)
{
	struct uprobe_hook *self = to_uprobe_hook(hook);

	mutex_lock(&pending_lock);
	if (is_pending)
		ktracer_uprobe_synchronize();
	is_pending = false;
	mutex_unlock(&pending_lock);
	path_put(&self->path);
	ktracer_spec_destroy(&self->spec);
}

static const struct ktracer_hook_ops uprobe_ops = {
	.size = sizeof(struct uprobe_hook),
	.prepare = uprobe_prepare,
	.attach = uprobe_attach,
	.detach = uprobe_detach,
	.release = uprobe_release,
};

int ktracer_plan_uprobe(struct ktracer_plan *plan, const struct ktracer_item *item)
{
	return ktracer_plan_add_item(plan, &uprobe_ops, item);
}
