// SPDX-License-Identifier: GPL-2.0-only
/*
 * The functions beneath a "graph:" probe. Its site diverts its own function's return, and a task
 * is in a graph for as long as it has such a return ahead of it. There is no other state.
 */
#include <linux/bsearch.h>
#include <linux/jhash.h>
#include <linux/sched/task_stack.h>

#include "compat/returns.h"
#include "hooks/function.h"
#include "hooks/graph.h"
#include "hooks/modules.h"

/* Calls that can await their return, in all tasks. More are missed. */
#define IN_FLIGHT 16384

/**
 * struct graph_hook - all the graphs of a list
 * @hook: its common part
 * @ops: sees every function
 * @returns: is never enabled; see compat/returns.h
 * @results: the types of returns, by address
 * @result_count: how many
 * @has_overflowed: whether a stack has come near its end, after which no return is diverted
 * @watcher: tells when @results no longer hold
 */
struct graph_hook {
	struct ktracer_hook hook;
	struct ftrace_ops ops;
	struct kretprobe returns;
	struct ktracer_result *results;
	size_t result_count;
	bool has_overflowed;
	struct ktracer_watcher watcher;
};

/**
 * struct graph_call - what an entry leaves for its callees and its return
 * @func: where ftrace saw it
 * @entered: the raw time of its event, or 0 if its return is to have none
 * @sp: the low half of the stack pointer
 * @level: of the context
 * @room: how many levels beneath it are recorded
 * @is_root: whether a site has the events for it
 */
struct graph_call {
	unsigned long func;
	u64 entered;
	u32 sp;
	u8 level;
	u8 room;
	bool is_root;
};

struct diversion {
	struct pt_regs regs;
	struct graph_call *call;
};

/* What must not be seen at all. Each costs two searches of all functions. */
static const char *const unseen[] = {
	/* It unwinds past its own return. */
	"bpf_throw",
#ifndef CONFIG_FUNCTION_GRAPH_TRACER
	/* It returns in another task. */
	"__switch_to",
#endif
	/* These run for every diverted return, and so would for their own. */
	KTRACER_RETURN_FUNCTIONS,
#ifdef CONFIG_PROVE_RCU
	"rcu_read_lock*_held*",
	"rcu_*_online*",
#endif
	/* These divert their caller's return, which would then seem to be due before their own. */
	"optimized_callback",
	"*pre_handler*",
	"*[kf]probe*",
};

static struct graph_hook *to_graph_hook(struct ktracer_hook *hook)
{
	return container_of(hook, struct graph_hook, hook);
}

/* An interrupt must find the call complete, and can from the moment that this returns. */
static int on_diversion(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct diversion *diversion = container_of(regs, struct diversion, regs);

	diversion->call = memcpy(instance->data, diversion->call, sizeof(*diversion->call));
	return 0;
}

/* Returns the copy of @call that lasts until its return, or NULL after counting a miss. */
static struct graph_call *divert(struct graph_hook *self, struct graph_call *call,
				 struct ktracer_entry entry)
{
	struct diversion diversion;

	diversion.call = call;
	ktracer_returns_divert(&self->returns, &diversion.regs, entry);
	return diversion.call != call ? diversion.call : NULL;
}

static bool can_divert(struct graph_hook *self, unsigned int level, unsigned long sp)
{
	/* Breakpoints are handled as NMIs. What suspends the machine wakes without returning. */
	if (level == KTRACER_LEVELS - 1 || system_state > SYSTEM_RUNNING || !rcu_is_watching())
		return false;
	/* Should a kernel's returns run more than @unseen has, this ends the recursion. */
	if (unlikely(sp - (unsigned long)task_stack_page(current) < THREAD_SIZE / 4))
		WRITE_ONCE(self->has_overflowed, true);
	if (likely(!READ_ONCE(self->has_overflowed)))
		return true;
	self->returns.nmissed++;
	return false;
}

static void enter(struct graph_hook *self, struct graph_call *call, u32 context,
		  unsigned long caller, struct ktracer_entry entry)
{
	/* What the module's own handlers call is left out, and so is all beneath it. */
	bool is_ours = within_module_core(caller, THIS_MODULE);
	struct graph_call *diverted = NULL;
	struct ktracer_nested_event *event;
	struct ktracer_writer writer;

	if (is_ours)
		call->room = 0;
	if (can_divert(self, call->level, entry.sp))
		diverted = divert(self, call, entry);
	if (is_ours ||
	    !ktracer_begin(&writer, self->hook.sink, context | KTRACER_TYPE_nested, event))
		return;
	event->func = call->func;
	event->caller = caller;
	ktracer_field(event, common_sp) = entry.sp;
	ktracer_field(event, common_returns) = !!diverted;
	ktracer_end(&writer, event);
	if (diverted)
		diverted->entered = writer.claim.time;
}

/* That call may lie a few instructions into its function. */
static __always_inline bool is_ftrace_call_of(unsigned long ip, unsigned long func)
{
	return ip - func <= KTRACER_FTRACE_OFFSET_MAX;
}

static noinline void consider(unsigned long ip, unsigned long parent_ip, struct graph_hook *self,
			      struct ftrace_regs *regs)
{
	const struct graph_call *outer = ktracer_returns_innermost(&self->returns);
	const struct ktracer_entry entry = ktracer_entry_at_ftrace(regs);
	struct graph_call call = { .func = ip, .sp = entry.sp };
	bool *is_busy;
	u32 context;

	if (!outer || !outer->room || ktracer_arch_is_in_breakpoint())
		return;
	/* ftrace may call this before or after a root's site. */
	if (outer->is_root && is_ftrace_call_of(ip, outer->func) && outer->sp == call.sp)
		return;
	preempt_disable_notrace();
	context = ktracer_context();
	call.level = ktracer_context_level(context);
	call.room = outer->room - 1;
	is_busy = &raw_cpu_ptr(self->hook.sink->cpu)->is_in_graph_hook[call.level];
	/* RCU, which a return needs, has let go of a CPU that is offline. */
	if (call.level == outer->level && !READ_ONCE(*is_busy) && cpu_online(smp_processor_id())) {
		WRITE_ONCE(*is_busy, true);
		enter(self, &call, context, parent_ip, entry);
		WRITE_ONCE(*is_busy, false);
	}
	preempt_enable_notrace();
}

/* RCU may not be watching here, so nothing that this reads is freed through it. */
static void on_function(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			struct ftrace_regs *regs)
{
	if (unlikely(ktracer_returns_are_pending()))
		consider(ip, parent_ip, container_of(ops, struct graph_hook, ops), regs);
}

static __always_inline int compare_result(const void *ip, const void *entry)
{
	const struct ktracer_result *result = entry;

	if ((unsigned long)ip < result->address)
		return -1;
	return !is_ftrace_call_of((unsigned long)ip, result->address);
}

static __always_inline void leave(struct kretprobe *probe, const void *data, struct pt_regs *regs)
{
	struct graph_hook *self = container_of(probe, struct graph_hook, returns);
	const struct graph_call *call = data;
	struct ktracer_action action = { .sink = self->hook.sink };
	const struct ktracer_result *result;

	if (!call->entered)
		return;
	result = __inline_bsearch((void *)call->func, self->results, self->result_count,
				  sizeof(*result), compare_result);
	action.return_type = result ? READ_ONCE(result->type) : 0;
	action.return_type = action.return_type ?: KTRACER_TYPE_nested_exit;
	ktracer_action_write_return(KTRACER_ANY, &action, ktracer_context_at_return(regs),
				    call->func, regs_return_value(regs), call->entered, call->sp);
}

KTRACER_RETURN_HANDLER(on_return, leave)

/**
 * ktracer_graph_open() - put the current task into a graph, until a call returns
 * @site: at the entry of that call
 * @context: there
 * @regs: likewise
 *
 * Context: The site's handler.
 */
void ktracer_graph_open(const struct ktracer_site *site, u32 context, struct pt_regs *regs)
{
	struct graph_hook *self = rcu_dereference_sched(site->action.sink->graph);
	struct graph_call call = {
		.func = (unsigned long)site->probe.kp.addr,
		.sp = kernel_stack_pointer(regs),
		.level = ktracer_context_level(context),
		.room = site->depth,
		.is_root = true,
	};
	const struct graph_call *outer;

	if (!self || call.level == KTRACER_LEVELS - 1 || !cpu_online(smp_processor_id()))
		return;
	outer = ktracer_returns_innermost(&self->returns);
	if (outer && outer->level == call.level)
		call.room = max_t(int, call.room,
				  outer->room - !is_ftrace_call_of(outer->func, call.func));
	divert(self, &call, ktracer_entry_at_kprobe(regs));
}

static void graph_forget(struct ktracer_watcher *watcher, struct module *module, bool only_init)
{
	struct graph_hook *self = container_of(watcher, struct graph_hook, watcher);
	size_t i;

	for (i = 0; i < self->result_count; i++)
		if (ktracer_module_frees(module, only_init, self->results[i].address))
			WRITE_ONCE(self->results[i].type, 0);
}

/* Its place may have been another's when the reader looked. */
static void graph_arrived(struct ktracer_watcher *watcher, struct module *module)
{
	if (module->state == MODULE_STATE_COMING)
		graph_forget(watcher, module, false);
}

static void graph_release(struct ktracer_hook *hook)
{
	struct graph_hook *self = to_graph_hook(hook);

	if (self->returns.kp.addr)
		unregister_kretprobe(&self->returns);
	ftrace_free_filter(&self->ops);
	kvfree(self->results);
}

static int graph_take_results(struct graph_hook *self, const struct ktracer_results *results)
{
	size_t size = results->count * sizeof(*self->results);

	if (!size)
		return 0;
	self->results = kvmalloc(size, KTRACER_GFP_LARGE);
	if (!self->results)
		return -ENOMEM;
	memcpy(self->results, results->list, size);
	self->result_count = results->count;
	return 0;
}

static int graph_leave_out(struct graph_hook *self, const char *pattern)
{
	/* ftrace writes to it. */
	char glob[32];

	return ftrace_set_notrace(&self->ops, glob, strscpy(glob, pattern, sizeof(glob)), 0);
}

static int graph_prepare(struct ktracer_hook *hook, struct ktracer_plan *plan)
{
	struct graph_hook *self = to_graph_hook(hook);
	int err = graph_take_results(self, plan->results);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(unseen) && !err; i++) {
		/* Twice, for the reason that select_glob() gives. */
		err = graph_leave_out(self, unseen[i]) ?: graph_leave_out(self, unseen[i]);
		/* This kernel has no such function. */
		if (err == -EINVAL)
			err = 0;
	}
	self->returns = (struct kretprobe){
		.kp = { .addr = (void *)ktracer_never_called, .flags = KPROBE_FLAG_DISABLED },
		.entry_handler = on_diversion,
		.maxactive = IN_FLIGHT,
		.data_size = sizeof(struct graph_call),
	};
	err = err ?: ktracer_site_register_return(&self->returns);
	if (!err) {
		ktracer_returns_take(&self->returns, on_return);
		return 0;
	}
	self->returns.kp.addr = NULL;
	graph_release(hook);
	return ktracer_refuse(plan->error, err, "graph: cannot follow returns: %pe", ERR_PTR(err));
}

static int graph_attach(struct ktracer_hook *hook, struct ktracer_error *error)
{
	struct graph_hook *self = to_graph_hook(hook);
	int err;

	self->watcher.owner = hook->sink;
	self->watcher.arrived = graph_arrived;
	self->watcher.leaving = graph_forget;
	mutex_lock(&ktracer_modules_lock);
	ktracer_modules_watch(&self->watcher);
	mutex_unlock(&ktracer_modules_lock);
	err = ktracer_function_register(hook, &self->ops, on_function, error);
	if (err)
		ktracer_modules_unwatch(&self->watcher);
	return err;
}

static void graph_activate(struct ktracer_hook *hook)
{
	rcu_assign_pointer(hook->sink->graph, to_graph_hook(hook));
}

static void graph_missed(struct ktracer_hook *hook, struct ktracer_misses *misses)
{
	misses->count = (unsigned int)READ_ONCE(to_graph_hook(hook)->returns.nmissed);
}

static void graph_detach(struct ktracer_hook *hook)
{
	struct graph_hook *self = to_graph_hook(hook);

	if (rcu_access_pointer(hook->sink->graph) == self)
		RCU_INIT_POINTER(hook->sink->graph, NULL);
	/* Sites have finished with it before its probe goes. */
	synchronize_rcu();
	unregister_ftrace_function(&self->ops);
	ktracer_modules_unwatch(&self->watcher);
}

static const struct ktracer_hook_ops graph_ops = {
	.size = sizeof(struct graph_hook),
	.prepare = graph_prepare,
	.attach = graph_attach,
	.activate = graph_activate,
	.missed = graph_missed,
	.detach = graph_detach,
	.release = graph_release,
};

/* A list with other types than the last one's needs another hook. */
int ktracer_plan_graph(struct ktracer_plan *plan)
{
	const struct ktracer_results *results = plan->results;
	char name[sizeof("graph#12345678")];

	snprintf(name, sizeof(name), "graph#%x",
		 jhash(results->list, results->count * sizeof(*results->list), 0));
	return PTR_ERR_OR_ZERO(ktracer_plan_add(plan, &graph_ops, name));
}
