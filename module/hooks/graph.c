// SPDX-License-Identifier: GPL-2.0-only
/* The functions beneath a "graph:" probe. Its site counts a task's way in and out. */
#include "compat/unwind.h"
#include "hooks/function.h"

struct graph_hook {
	struct ktracer_hook hook;
	struct ftrace_ops ops;
};

static struct graph_hook *to_graph_hook(struct ktracer_hook *hook)
{
	return container_of(hook, struct graph_hook, hook);
}

/* RCU may not be watching here, so nothing that this reads is freed through it. */
static void on_function(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			struct ftrace_regs *regs)
{
	struct ktracer_sink *sink = container_of(ops, struct graph_hook, ops)->hook.sink;
	struct ktracer_nested_event *event;
	struct ktracer_writer writer;
	const u8 *depth;
	u32 context;

	if (!ktracer_sink_wants(sink, current))
		return;

	preempt_disable_notrace();
	context = ktracer_context();
	depth = ktracer_sink_graph_depth(sink, ktracer_context_level(context));
	if (depth && READ_ONCE(*depth) &&
	    ktracer_begin(&writer, sink, context | KTRACER_TYPE_nested, event)) {
		event->func = ip;
		event->caller = parent_ip;
		ktracer_field(event, common_sp) = ktracer_ftrace_stack_pointer(regs);
		ktracer_end(&writer, event);
	}
	preempt_enable_notrace();
}

static int graph_attach(struct ktracer_hook *hook, struct ktracer_error *error)
{
	return ktracer_function_register(hook, &to_graph_hook(hook)->ops, on_function, error);
}

static void graph_detach(struct ktracer_hook *hook)
{
	unregister_ftrace_function(&to_graph_hook(hook)->ops);
}

static const struct ktracer_hook_ops graph_ops = {
	.size = sizeof(struct graph_hook),
	.attach = graph_attach,
	.detach = graph_detach,
};

/*
 * Comes last in a plan. ftrace calls the latest of its hooks first, so this one sees a graph's own
 * function before the task is beneath it.
 */
int ktracer_plan_graph(struct ktracer_plan *plan)
{
	return PTR_ERR_OR_ZERO(ktracer_plan_add(plan, &graph_ops, "graph"));
}
