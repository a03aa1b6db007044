// SPDX-License-Identifier: GPL-2.0-only
/* What happens when a kprobe is hit, and when its function returns. */
#include "hooks/site.h"

/**
 * struct call - what an entry leaves for its return
 * @entered: the raw time
 * @sp: the low half of the stack pointer
 * @level: of the context
 */
struct call {
	u64 entered;
	u32 sp;
	u32 level;
};

static __always_inline u32 site_context(const struct kprobe *kprobe, const struct pt_regs *regs)
{
	bool irqs_off = ktracer_arch_irqs_were_off(regs);
	unsigned int count = preempt_count();

	if (unlikely(count & NMI_MASK) && ktracer_arch_is_breakpoint(kprobe->addr))
		return ktracer_context_of(count - KTRACER_BREAKPOINT_OFFSET, irqs_off);
	return ktracer_context_of(count - PREEMPT_DISABLE_OFFSET, irqs_off);
}

static noinline void follow_entry(struct ktracer_site *site, u32 context, struct pt_regs *regs)
{
	struct pt_regs before = *regs;
	const struct ktracer_origin origin = {
		.ip = site->func,
		.regs = &before,
		.sp = kernel_stack_pointer(regs),
		.frame_pointer = frame_pointer(regs),
		.is_entry = !site->probe.kp.offset || kprobe_ftrace(&site->probe.kp),
	};

	/* The registers look as if a breakpoint had been executed. */
	instruction_pointer_set(&before, (unsigned long)site->probe.kp.addr);
	if (site->wants_stack)
		ktracer_stack_write(site->sink, context, &origin);
	if (site->is_trigger)
		ktracer_trigger_hit(site->sink, context, &origin);
}

static void write_entry(struct ktracer_site *site, u32 context, struct pt_regs *regs)
{
	ktracer_fetches_write(site->sink, context | site->type, site->func, &site->fetches, regs);
	if (unlikely(site->wants_stack || site->is_trigger))
		follow_entry(site, context, regs);
}

static noinline int on_hit(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct ktracer_site *site = container_of(kprobe, struct ktracer_site, probe.kp);

	if (ktracer_sink_wants(site->sink, current) || site->takes_all)
		write_entry(site, site_context(kprobe, regs), regs);
	return 0;
}

/* Returns NULL once the site has been removed. */
static __always_inline struct ktracer_site *site_of(struct kretprobe_instance *instance)
{
	static_assert(!offsetof(struct ktracer_site, probe));

	return (struct ktracer_site *)get_kretprobe(instance);
}

static noinline void graph_step(struct ktracer_sink *sink, unsigned int level, int step)
{
	u8 *depth = ktracer_sink_graph_depth(sink, level);

	/* The removal of another graph resets it. */
	if (depth && (step > 0 || READ_ONCE(*depth)))
		WRITE_ONCE(*depth, *depth + step);
}

/* Returns 0 to have the return probed. */
static noinline int on_call(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct ktracer_site *site = site_of(instance);
	struct call *call = (void *)instance->data;
	u32 context;

	if (!site || !ktracer_sink_wants(site->sink, current))
		return 1;
	context = site_context(&site->probe.kp, regs);
	if (site->records & KTRACER_SITE_ENTRY)
		write_entry(site, context, regs);
	call->entered = ktracer_clock_read();
	call->sp = kernel_stack_pointer(regs);
	if (unlikely(!call->entered))
		return 1;
	if (unlikely(site->records & KTRACER_SITE_GRAPH)) {
		call->level = ktracer_context_level(context);
		graph_step(site->sink, call->level, 1);
	}
	return 0;
}

static __always_inline bool write_return(enum ktracer_pace pace, struct ktracer_site *site,
					 const struct call *call, struct pt_regs *regs)
{
	struct ktracer_return_event *event;
	struct ktracer_writer writer;

	if (!ktracer_begin_at(pace, &writer, site->sink, ktracer_context() | site->return_type,
			      event))
		return false;
	event->func = site->func;
	event->ret = regs_return_value(regs);
	ktracer_field(event, entered) = call->entered;
	ktracer_field(event, common_sp) = call->sp;
	ktracer_end(&writer, event);
	return true;
}

static noinline void follow_return(struct ktracer_site *site, const struct call *call,
				   struct pt_regs *regs)
{
	const struct ktracer_origin origin = { instruction_pointer(regs), regs };
	const struct ktracer_occurrence occurrence = {
		.task = current,
		.entered = call->entered,
		.result = regs_return_value(regs),
		.origin = &origin,
	};
	bool has_entry = site->records & KTRACER_SITE_ENTRY;

	if (site->wants_stack && !has_entry)
		ktracer_stack_write(site->sink, ktracer_context(), &origin);
	if (site->is_trigger && (!has_entry || ktracer_trigger_measures(&site->sink->trigger)))
		ktracer_trigger_test(site->sink, ktracer_context(), &occurrence);
}

static noinline int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct ktracer_site *site = site_of(instance);
	const struct call *call = (void *)instance->data;

	if (!site)
		return 0;
	if (site->records & KTRACER_SITE_GRAPH)
		graph_step(site->sink, call->level, -1);
	write_return(KTRACER_ANY, site, call, regs);
	if (site->wants_stack || site->is_trigger)
		follow_return(site, call, regs);
	return 0;
}

/* The rest are for a site that records only registers. What is unusual goes to those above. */
static __always_inline u64 write_entry_fast(struct ktracer_site *site, struct pt_regs *regs,
					    unsigned int count)
{
	unsigned int preempt = preempt_count() - PREEMPT_DISABLE_OFFSET;
	u32 kind = ktracer_context_of(preempt, ktracer_arch_irqs_were_off(regs)) | site->type;

	if (unlikely(preempt & NMI_MASK))
		return 0;
	return ktracer_fetches_write_plain(KTRACER_FAST, site->sink, kind, &site->func,
					   &site->fetches, count, regs);
}

static __always_inline int hit_fast(struct kprobe *kprobe, struct pt_regs *regs, unsigned int count)
{
	struct ktracer_site *site = container_of(kprobe, struct ktracer_site, probe.kp);

	if (!ktracer_sink_wants(site->sink, current) || write_entry_fast(site, regs, count))
		return 0;
	return on_hit(kprobe, regs);
}

static __always_inline int call_fast(struct kretprobe_instance *instance, struct pt_regs *regs,
				     unsigned int count)
{
	struct ktracer_site *site = site_of(instance);
	struct call *call = (void *)instance->data;

	if (!site || !ktracer_sink_wants(site->sink, current))
		return 1;
	call->sp = kernel_stack_pointer(regs);
	call->entered = write_entry_fast(site, regs, count);
	return likely(call->entered) ? 0 : on_call(instance, regs);
}

static int on_return_fast(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct ktracer_site *site = site_of(instance);

	if (!site || write_return(KTRACER_FAST, site, (void *)instance->data, regs))
		return 0;
	return on_return(instance, regs);
}

/* clang-format off */
#define FAST_HANDLERS(count)								\
	static int on_hit_##count(struct kprobe *kprobe, struct pt_regs *regs)		\
	{										\
		return hit_fast(kprobe, regs, count);					\
	}										\
	static int on_call_##count(struct kretprobe_instance *call, struct pt_regs *regs) \
	{										\
		return call_fast(call, regs, count);					\
	}

FAST_HANDLERS(0)
FAST_HANDLERS(1)
FAST_HANDLERS(2)
FAST_HANDLERS(3)
FAST_HANDLERS(4)
FAST_HANDLERS(5)
FAST_HANDLERS(6)
/* clang-format on */

/* By the number of registers. */
static const struct {
	kprobe_pre_handler_t hit;
	kretprobe_handler_t call;
} fast_handlers[] = {
	{ on_hit_0, on_call_0 }, { on_hit_1, on_call_1 }, { on_hit_2, on_call_2 },
	{ on_hit_3, on_call_3 }, { on_hit_4, on_call_4 }, { on_hit_5, on_call_5 },
	{ on_hit_6, on_call_6 },
};

void ktracer_site_set_handlers(struct ktracer_site *site)
{
	bool is_plain = !site->wants_stack && !site->is_trigger && !site->takes_all &&
			!(site->records & KTRACER_SITE_GRAPH);
	unsigned int count = site->fetches.count;
	bool has_fast_entry = is_plain && site->records & KTRACER_SITE_ENTRY &&
			      !site->fetches.is_indirect && count < ARRAY_SIZE(fast_handlers);

	if (IS_ENABLED(CONFIG_KRETPROBES) && site->records & KTRACER_SITE_RETURN) {
		site->probe.entry_handler = has_fast_entry ? fast_handlers[count].call : on_call;
		site->probe.handler = is_plain ? on_return_fast : on_return;
		site->probe.data_size = sizeof(struct call);
	} else {
		site->probe.kp.pre_handler = has_fast_entry ? fast_handlers[count].hit : on_hit;
	}
}
