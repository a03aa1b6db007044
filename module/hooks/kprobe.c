// SPDX-License-Identifier: GPL-2.0-only
/* "kprobe:FUNC[+OFFSET]" and "kretprobe:FUNC". */
#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "hooks/hook.h"
#include "hooks/kprobe.h"

/* Calls of one function that can await their return; any more are counted as missed. */
#define RETURNS_IN_FLIGHT 2048
/* At most what the kernel keeps for each of them. */
#define RETURN_SIZE (128 + 16UL * num_possible_cpus())

struct probe_hook {
	struct ktracer_hook hook;
	unsigned long func;
	/* A plain kprobe uses only probe.kp. */
	struct kretprobe probe;
};

static const struct ktracer_hook_ops kretprobe_ops;

static struct probe_hook *to_probe_hook(const struct ktracer_hook *hook)
{
	return container_of(hook, struct probe_hook, hook);
}

static __always_inline u32 probe_context(struct kprobe *kprobe, const struct pt_regs *regs)
{
	bool irqs_off = ktracer_arch_irqs_were_off(regs);
	unsigned int count = preempt_count();

	if (unlikely(count & NMI_MASK) && ktracer_arch_is_breakpoint(kprobe->addr))
		return ktracer_context_of(count - KTRACER_BREAKPOINT_OFFSET, irqs_off);
	return ktracer_context_of(count - PREEMPT_DISABLE_OFFSET, irqs_off);
}

static int on_hit(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct probe_hook *self = container_of(kprobe, struct probe_hook, probe.kp);
	struct ktracer_sink *sink = self->hook.sink;
	struct ktracer_probe_event *event;
	struct ktracer_writer writer;

	if (ktracer_sink_wants(sink, current) &&
	    ktracer_begin(&writer, sink, probe_context(kprobe, regs) | KTRACER_TYPE_kprobe,
			  event)) {
		event->func = self->func;
		event->common_missing = 0;
		event->common_sp = kernel_stack_pointer(regs);
		ktracer_end(&writer, event);
	}
	return 0;
}

/* Returns 0 to have the return probed. */
static int on_call(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct kretprobe *probe = get_kretprobe(call);
	u64 *entered = (u64 *)call->data;

	if (!probe ||
	    !ktracer_sink_wants(container_of(probe, struct probe_hook, probe)->hook.sink, current))
		return 1;
	*entered = ktracer_clock_read();
	return !*entered;
}

static int on_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct kretprobe *probe = get_kretprobe(call);
	struct ktracer_return_event *event;
	struct ktracer_writer writer;
	struct probe_hook *self;

	if (!probe)
		return 0;
	self = container_of(probe, struct probe_hook, probe);
	if (ktracer_begin(&writer, self->hook.sink, ktracer_context() | KTRACER_TYPE_kretprobe,
			  event)) {
		event->func = self->func;
		event->ret = regs_return_value(regs);
		ktracer_field(event, entered) = *(u64 *)call->data;
		ktracer_field(event, common_sp) = 0;
		ktracer_end(&writer, event);
	}
	return 0;
}

/* With indirect branch tracking, a probe on a function lies past its first instruction. */
static unsigned long function_start(unsigned long address)
{
	char symbol[KSYM_SYMBOL_LEN], *plus;
	unsigned long offset;

	sprint_symbol(symbol, address);
	plus = strchr(symbol, '+');
	if (!plus)
		return address;
	*strchrnul(plus, '/') = '\0';
	return kstrtoul(plus + 1, 0, &offset) ? address : address - offset;
}

static int probe_explain(const struct ktracer_hook *hook, int err, struct ktracer_error *error)
{
	const char *cause;

	switch (err) {
	case -ENOENT:
		cause = "no such function in the kernel or its modules";
		break;
	case -EINVAL:
		cause = "the kernel allows no probe there";
		break;
	case -ENOMEM:
		cause = "too little memory is left for another probe";
		break;
	case -EILSEQ:
		cause = "no instruction starts at that offset";
		break;
	case -EDEADLK:
		cause = "ktracer cannot probe itself, or the inside of its clock";
		break;
	default:
		return ktracer_refuse(error, err, KTRACER_ITEM "the kernel refused the probe: %pe",
				      hook->name, ERR_PTR(err));
	}
	return ktracer_refuse(error, err, KTRACER_ITEM "%s", hook->name, cause);
}

static void probe_release(struct ktracer_hook *hook)
{
	struct kretprobe *probe = &to_probe_hook(hook)->probe;

	if (IS_ENABLED(CONFIG_KRETPROBES) && hook->ops == &kretprobe_ops)
		unregister_kretprobe(probe);
	else
		unregister_kprobe(&probe->kp);
	kfree(probe->kp.symbol_name);
}

static int probe_register(struct probe_hook *self)
{
	struct kretprobe *probe = &self->probe;

	probe->kp.flags = KPROBE_FLAG_DISABLED;
	if (!IS_ENABLED(CONFIG_KRETPROBES) || self->hook.ops != &kretprobe_ops) {
		probe->kp.pre_handler = on_hit;
		return register_kprobe(&probe->kp);
	}
	/* The kernel allocates these without asking whether it should call the OOM killer. */
	if (si_mem_available() < totalram_pages() / 8 + PFN_UP(RETURNS_IN_FLIGHT * RETURN_SIZE))
		return -ENOMEM;
	probe->entry_handler = on_call;
	probe->handler = on_return;
	probe->data_size = sizeof(u64);
	probe->maxactive = RETURNS_IN_FLIGHT;
	return register_kretprobe(probe);
}

static int probe_prepare(struct ktracer_hook *hook, struct ktracer_error *error)
{
	const char *symbol = ktracer_item_argument(hook->name), *plus = strchrnul(symbol, '+');
	struct probe_hook *self = to_probe_hook(hook);
	struct kprobe *kprobe = &self->probe.kp;
	int err;

	if (strpbrk(symbol, "*?[("))
		return ktracer_refuse(error, -EINVAL,
				      KTRACER_ITEM
				      "the module takes only the exact name of a function",
				      hook->name);
	if (*plus && (hook->ops == &kretprobe_ops || kstrtouint(plus + 1, 0, &kprobe->offset)))
		return ktracer_refuse(error, -EINVAL,
				      KTRACER_ITEM "an offset is a number, and only for a kprobe",
				      hook->name);
	if (kprobe->offset && strstarts(symbol, KTRACER_LOCKED_CLOCK_FUNCTION "+"))
		return probe_explain(hook, -EDEADLK, error);
	kprobe->symbol_name = kmemdup_nul(symbol, plus - symbol, GFP_KERNEL);
	if (!kprobe->symbol_name)
		return -ENOMEM;

	err = probe_register(self);
	if (err) {
		kfree(kprobe->symbol_name);
		return probe_explain(hook, err, error);
	}
	self->func = (unsigned long)kprobe->addr;
	if (within_module(self->func, THIS_MODULE)) {
		probe_release(hook);
		return probe_explain(hook, -EDEADLK, error);
	}
	if (!kprobe->offset)
		self->func = function_start(self->func);
	return 0;
}

static int probe_attach(struct ktracer_hook *hook, struct ktracer_error *error)
{
	return enable_kprobe(&to_probe_hook(hook)->probe.kp);
}

static void probe_detach(struct ktracer_hook *hook)
{
	disable_kprobe(&to_probe_hook(hook)->probe.kp);
}

static unsigned long probe_missed(const struct ktracer_hook *hook, unsigned long *func)
{
	const struct probe_hook *self = to_probe_hook(hook);

	*func = self->func;
	return READ_ONCE(self->probe.kp.nmissed) + (unsigned int)READ_ONCE(self->probe.nmissed);
}

#define PROBE_OPS                                                                       \
	{                                                                               \
		.size = sizeof(struct probe_hook), .prepare = probe_prepare,            \
		.attach = probe_attach, .missed = probe_missed, .detach = probe_detach, \
		.release = probe_release,                                               \
	}

static const struct ktracer_hook_ops kprobe_ops = PROBE_OPS;
static const struct ktracer_hook_ops kretprobe_ops = PROBE_OPS;

int ktracer_plan_kprobe(struct ktracer_plan *plan, const char *item)
{
	return PTR_ERR_OR_ZERO(ktracer_plan_add(plan, &kprobe_ops, item));
}

int ktracer_plan_kretprobe(struct ktracer_plan *plan, const char *item)
{
	return PTR_ERR_OR_ZERO(ktracer_plan_add(plan, &kretprobe_ops, item));
}

/**
 * ktracer_kprobe_resolve() - look a function up, as no exported function of the kernel does
 * @symbol: FUNC or MODULE:FUNC
 *
 * Context: Process context.
 * Return: Where a probe on it would be, or 0.
 */
unsigned long ktracer_kprobe_resolve(const char *symbol)
{
	struct kprobe kprobe = { .symbol_name = symbol, .flags = KPROBE_FLAG_DISABLED };
	unsigned long address;

	if (register_kprobe(&kprobe))
		return 0;
	address = (unsigned long)kprobe.addr;
	unregister_kprobe(&kprobe);
	return address;
}
