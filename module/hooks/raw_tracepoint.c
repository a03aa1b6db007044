// SPDX-License-Identifier: GPL-2.0-only
/* "tracepoint:NAME": any tracepoint, of the kernel or a module, with its own arguments. */
#include <linux/module.h>
#include <linux/uaccess.h>

#include "event/probe.h"
#include "hooks/tracepoint.h"

/*
 * @module is the one that has the tracepoint, and stays loaded meanwhile; or NULL. @size is the
 * bytes of the arguments that are used.
 */
struct raw_hook {
	struct ktracer_hook hook;
	struct ktracer_action action;
	unsigned long func;
	unsigned int size;
	bool is_plain;
	struct ktracer_spec spec;
	struct tracepoint *tracepoint;
	struct module *module;
	struct notifier_block search;
};

static struct raw_hook *to_raw_hook(struct ktracer_hook *hook)
{
	return container_of(hook, struct raw_hook, hook);
}

/* Nothing tells how many arguments a tracepoint has, and its caller's frame may end the stack. */
static noinline void take_hit(const struct raw_hook *self, const u64 *near, const void *stacked,
			      u32 context)
{
	static const struct ktracer_origin here;
	u64 words[KTRACER_TRACEPOINT_WORDS];
	struct ktracer_hit hit = ktracer_hit_of(words, self->size, context, &here);
	const size_t near_size = KTRACER_NEAR_WORDS * sizeof(u64);
	struct ktracer_open_call call;
	struct ktracer_call copying;

	if (ktracer_machine_is_cause())
		return;
	__builtin_memcpy(words, near, near_size);
	if (self->size > near_size) {
		copying = ktracer_call_begin();
		if (copy_from_kernel_nofault(words + KTRACER_NEAR_WORDS, stacked,
					     self->size - near_size))
			hit.size = 0;
		ktracer_call_end(copying);
	}
	hit.func = self->func;
	call.held = NULL;
	ktracer_action_enter(&self->action, &hit, 0, &call);
}

#define WRITE_WORDS(count)                                                                   \
	ktracer_action_write_words(KTRACER_FAST, &self->action, context | self->action.type, \
				   &self->func, 0, count, words)

/* A size that is known when compiling saves a quarter of the cost, and few have more arguments. */
static __always_inline bool write_plain(const struct raw_hook *self, const u64 *words, u32 context)
{
	switch (self->action.fetches.count) {
	case 1:
		return WRITE_WORDS(1);
	case 2:
		return WRITE_WORDS(2);
	case 3:
		return WRITE_WORDS(3);
	case 4:
		return WRITE_WORDS(4);
	default:
		return false;
	}
}

/* Where the tracepoint has fewer arguments, the rest are whatever its caller left there. */
static void on_hit(void *data, KTRACER_NEAR_PARAMETERS)
{
	const u64 words[KTRACER_NEAR_WORDS] = { KTRACER_NEAR_ARGUMENTS };
	const struct raw_hook *self = data;
	u32 context;

	ktracer_syscall_tracepoint_enter();
	context = ktracer_context();
	if (!self->is_plain || !write_plain(self, words, context))
		take_hit(self, words, ktracer_arch_stacked_arguments(), context);
	ktracer_syscall_tracepoint_leave();
}

/* The kernel calls this for each module, while none can come or go. */
static int raw_search_module(struct notifier_block *search, unsigned long state, void *data)
{
	struct raw_hook *self = container_of(search, struct raw_hook, search);
	struct module *module = ((struct tp_module *)data)->mod;
	struct tracepoint *tracepoint;
	unsigned int i;

	for (i = 0; state == MODULE_STATE_COMING && i < module->num_tracepoints; i++) {
		tracepoint = tracepoint_ptr_deref(&module->tracepoints_ptrs[i]);
		if (self->tracepoint || strcmp(tracepoint->name, self->spec.name))
			continue;
		/* A module whose init fails is freed, whoever holds it. */
		if (module->state != MODULE_STATE_LIVE || !try_module_get(module))
			break;
		self->tracepoint = tracepoint;
		self->module = module;
	}
	return NOTIFY_OK;
}

static int raw_find(struct raw_hook *self, struct ktracer_error *error)
{
	self->tracepoint = ktracer_tracepoint_find(self->spec.name);
	self->search.notifier_call = raw_search_module;
	if (!self->tracepoint && !register_tracepoint_module_notifier(&self->search))
		unregister_tracepoint_module_notifier(&self->search);
	if (!self->tracepoint)
		return ktracer_refuse(error, -ENOENT,
				      KTRACER_ITEM
				      "no such tracepoint in the kernel or its modules",
				      self->hook.name);
	self->func = (unsigned long)self->tracepoint->iterator;
	return 0;
}

static int raw_prepare(struct ktracer_hook *hook, struct ktracer_plan *plan)
{
	struct raw_hook *self = to_raw_hook(hook);
	struct ktracer_action *action = &self->action;
	int err;

	if (!KTRACER_HANDLERS_ARE_UNCHECKED)
		return ktracer_refuse(plan->error, -EOPNOTSUPP,
				      KTRACER_ITEM "control-flow integrity forbids it; %s",
				      hook->name, "use the trace event");
	err = ktracer_spec_parse(&self->spec, hook->name, plan->error);
	if (err)
		return err;
	err = ktracer_action_init(action, hook, &self->spec, KTRACER_TRACEPOINT_WORDS * sizeof(u64),
				  plan->error);
	err = err ?: raw_find(self, plan->error);
	ktracer_spec_destroy(&self->spec);
	action->type = action->type ?: KTRACER_TYPE_kprobe;
	self->size = clamp_t(size_t, ktracer_action_fields_end(action),
			     KTRACER_NEAR_WORDS * sizeof(u64),
			     KTRACER_TRACEPOINT_WORDS * sizeof(u64));
	self->is_plain = !action->program && !action->fetches.program && !action->wants_stack &&
			 self->size == KTRACER_NEAR_WORDS * sizeof(u64);
	return err;
}

static int raw_attach(struct ktracer_hook *hook, struct ktracer_error *error)
{
	return tracepoint_probe_register(to_raw_hook(hook)->tracepoint, on_hit, to_raw_hook(hook));
}

static void raw_detach(struct ktracer_hook *hook)
{
	tracepoint_probe_unregister(to_raw_hook(hook)->tracepoint, on_hit, to_raw_hook(hook));
}

static void raw_release(struct ktracer_hook *hook)
{
	module_put(to_raw_hook(hook)->module);
}

static const struct ktracer_hook_ops raw_ops = {
	.size = sizeof(struct raw_hook),
	.prepare = raw_prepare,
	.attach = raw_attach,
	.detach = raw_detach,
	.release = raw_release,
};

int ktracer_plan_raw_tracepoint(struct ktracer_plan *plan, const struct ktracer_item *item)
{
	return ktracer_plan_add_item(plan, &raw_ops, item);
}
