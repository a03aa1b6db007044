// SPDX-License-Identifier: GPL-2.0-only
/* "kprobe:", "kretprobe:", "call:" and "graph:": items that keep their sites as modules change. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kallsyms.h>

#include "hooks/hook.h"
#include "hooks/modules.h"
#include "hooks/site.h"

/* Calls that can await their return, for a whole list and for one function. More are missed. */
#define IN_FLIGHT_TOTAL (256 * 1024)
#define IN_FLIGHT_MAX 2048U
#define IN_FLIGHT_LATER 256U

/**
 * struct probe_hook - one item; ktracer_modules_lock protects @sites and @missed
 * @hook: its common part
 * @spec: its parts
 * @model: what all its sites have in common
 * @sites: those that it has now
 * @missed: hits that the kernel kept from its former sites
 * @func: the address of its latest site
 * @build: the one that the item names, or else that of the module where its first site was; see
 *	ktracer_module_build()
 * @follows: whether it looks at the modules that arrive
 * @watcher: tells it of them
 */
struct probe_hook {
	struct ktracer_hook hook;
	struct ktracer_spec spec;
	struct ktracer_site model;
	struct list_head sites;
	unsigned long missed;
	unsigned long func;
	u64 build;
	bool follows;
	struct ktracer_watcher watcher;
};

static const struct probe_kind {
	const char *prefix;
	u8 records;
	u16 type;
	u16 return_type;
} probe_kinds[] = {
	{ "kprobe:", KTRACER_SITE_ENTRY, KTRACER_TYPE_kprobe },
	{ "kretprobe:", KTRACER_SITE_RETURN, 0, KTRACER_TYPE_kretprobe },
	{ "call:", KTRACER_SITE_ENTRY | KTRACER_SITE_RETURN, KTRACER_TYPE_call_enter,
	  KTRACER_TYPE_call_exit },
	{ "graph:", KTRACER_SITE_ENTRY | KTRACER_SITE_RETURN | KTRACER_SITE_GRAPH,
	  KTRACER_TYPE_call_enter, KTRACER_TYPE_call_exit },
};

static struct probe_hook *to_probe_hook(const struct ktracer_hook *hook)
{
	return container_of(hook, struct probe_hook, hook);
}

static const struct probe_kind *probe_kind_of(const char *item)
{
	const struct probe_kind *kind = probe_kinds;

	while (!strstarts(item, kind->prefix))
		kind++;
	return kind;
}

static bool is_glob(const char *name)
{
	return strpbrk(name, "*?[");
}

static const char *probe_cause(int err)
{
	switch (err) {
	case -ENOENT:
		return "no such function in the kernel or its modules";
	case -ENOMEM:
		return "too little memory is left for another probe";
	case -EILSEQ:
		return "no instruction starts at that offset";
	case -EDEADLK:
		return "ktracer cannot probe itself, or the inside of its clock";
	case -EPERM:
		return "the function is notrace, and a probe there can crash the kernel";
	case -EFAULT:
		return "the kernel can crash on a probe inside a module's last function";
	case -E2BIG:
		return "there are too many return probes, or too many strings for one to hold";
	case -ESTALE:
		return "its line is that of another build of the module";
	case -EINVAL:
		return "the kernel allows no probe there";
	default:
		return "the kernel refused the probe";
	}
}

/* Adds a disabled site: at @address, or if that is 0, where the kernel finds the name. */
static struct ktracer_site *probe_add_site(struct probe_hook *self, unsigned long address)
{
	struct ktracer_site *site;

	self->model.probe.kp.addr = (kprobe_opcode_t *)address;
	self->model.probe.kp.symbol_name = address ? NULL : self->spec.name;
	site = ktracer_site_create(&self->model);
	if (!IS_ERR(site)) {
		list_add_tail(&site->node, &self->sites);
		self->func = site->func;
	}
	return site;
}

/* From a reader's BTF: a result's type, and with "+typed" the fetches and the program. */
static bool has_types(const struct probe_hook *self)
{
	return self->spec.return_type || self->spec.flags & KTRACER_ITEM_TYPED;
}

/* Those hold only for one build of a module. Returns whether they have had to go. */
static bool probe_drop_stale_types(struct probe_hook *self, const struct module *module)
{
	const struct ktracer_spec *spec = &self->spec;
	bool is_typed = spec->flags & KTRACER_ITEM_TYPED;
	bool is_stale = has_types(self) &&
			(!self->build || self->build != ktracer_module_build(module));
	u16 return_type = is_stale ? 0 : spec->return_type;

	self->model.is_stale = is_stale && is_typed;
	self->model.action.return_type = return_type ?: probe_kind_of(self->hook.name)->return_type;
	return is_stale;
}

static int probe_arm(struct probe_hook *self, const struct module *module, unsigned long address)
{
	struct ktracer_site *site;
	bool is_stale;

	if (ktracer_site_find(&self->model, address + self->spec.offset))
		return 0;
	if (self->model.records & KTRACER_SITE_RETURN &&
	    ktracer_sites_count_returns(self->hook.sink) >= KTRACER_RETURN_PROBES_MAX)
		return -E2BIG;
	is_stale = probe_drop_stale_types(self, module);
	site = probe_add_site(self, address);
	if (IS_ERR(site))
		return PTR_ERR(site);
	if (is_stale) {
		pr_warn_ratelimited("%ps has been rebuilt, so its types are unknown\n",
				    (void *)address);
		atomic_inc(&self->hook.sink->stale);
	}
	site->gives_way = true;
	return ktracer_site_enable(site);
}

static const char *function_of(const struct ktracer_spec *spec)
{
	return strchr(spec->name, ':') ? ktracer_item_argument(spec->name) : spec->name;
}

static bool is_line(const struct probe_hook *self)
{
	return self->spec.flags & KTRACER_ITEM_LINE;
}

/* In the build that an item was made for, a clone of its function has an item of its own. */
static bool probe_matches(const struct probe_hook *self, const struct module *module,
			  const char *name)
{
	bool is_exact = !strcmp(name, function_of(&self->spec));

	if (is_line(self))
		return is_exact;
	return ktracer_module_matches(module, name, self->spec.name) &&
	       (is_exact || !self->build || self->build != ktracer_module_build(module));
}

static void probe_note_unarmed(struct probe_hook *self, const struct module *module,
			       const char *name, int err)
{
	/* A replay meets again what the kernel has refused before. */
	if (module->state != MODULE_STATE_COMING)
		return;
	pr_warn_ratelimited("%s:%s is not probed: %s\n", module->name, name, probe_cause(err));
	atomic_inc(&self->hook.sink->unarmed);
}

/* An offset means nothing in another build. */
static bool probe_line_holds(struct probe_hook *self, const struct module *module)
{
	const char *name = function_of(&self->spec);
	size_t length = str_has_prefix(self->spec.name, module->name);

	if (!length || self->spec.name[length] != ':')
		return false;
	if (self->build && self->build == ktracer_module_build(module))
		return true;
	probe_note_unarmed(self, module, name, -ESTALE);
	return false;
}

static void probe_arrived(struct ktracer_watcher *watcher, struct module *module)
{
	struct probe_hook *self = container_of(watcher, struct probe_hook, watcher);
	struct ktracer_symbol symbol = {};
	int err;

	if (!self->follows || (is_line(self) && !probe_line_holds(self, module)))
		return;
	while (ktracer_module_next_function(module, &symbol)) {
		if (!probe_matches(self, module, symbol.name))
			continue;
		err = probe_arm(self, module, symbol.address);
		/* As for ftrace, a glob stands for the functions that can be traced. */
		if (err == -EPERM && !is_line(self) &&
		    (is_glob(self->spec.name) || self->hook.is_optional))
			continue;
		if (err)
			probe_note_unarmed(self, module, symbol.name, err);
	}
	cond_resched();
}

static void probe_leaving(struct ktracer_watcher *watcher, struct module *module, bool only_init)
{
	struct probe_hook *self = container_of(watcher, struct probe_hook, watcher);
	struct ktracer_site *site, *next;

	list_for_each_entry_safe(site, next, &self->sites, node) {
		if (!ktracer_module_frees(module, only_init, site->func))
			continue;
		self->missed += ktracer_site_missed(site);
		ktracer_site_retire(site);
	}
}

/* A module can have gone since the caller looked up the address. */
static unsigned long probe_verify_address(const struct ktracer_spec *spec)
{
	const char *name = function_of(spec);
	char symbol[KSYM_SYMBOL_LEN];

	sprint_symbol(symbol, spec->address);
	if (strstarts(symbol, name) && strstarts(symbol + strlen(name), "+0x0/"))
		return spec->address;
	return 0;
}

static int probe_add_first_site(struct probe_hook *self, struct ktracer_error *error)
{
	unsigned long address = probe_verify_address(&self->spec);
	struct ktracer_site *site;
	u64 build = 0;

	if (is_glob(self->spec.name))
		return ktracer_refuse(error, -EINVAL,
				      KTRACER_ITEM
				      "the module takes only the exact name of a function",
				      self->hook.name);
	site = probe_add_site(self, address);
	/* The reader had found it, so its module has gone, and may come back. */
	self->follows = site == ERR_PTR(-ENOENT) && self->spec.address;
	if (self->follows)
		return 0;
	if (IS_ERR(site))
		return ktracer_refuse(error, PTR_ERR(site), KTRACER_ITEM "%s", self->hook.name,
				      probe_cause(PTR_ERR(site)));
	self->follows = ktracer_modules_hold(site->func,
					     has_types(self) || self->build ? &build : NULL);
	self->build = self->build ?: build;
	if (self->build == build)
		return 0;
	ktracer_site_retire(site);
	ktracer_sites_flush();
	/* The list is attached again after a "clear", and the right build may yet come back. */
	self->follows = true;
	atomic_inc(&self->hook.sink->unarmed);
	return 0;
}

static int probe_make_model(struct probe_hook *self, const struct ktracer_plan *plan)
{
	const struct probe_kind *kind = probe_kind_of(self->hook.name);
	const struct ktracer_spec *spec = &self->spec;
	struct ktracer_site *model = &self->model;
	struct ktracer_action *action = &model->action;
	char *depth = kind->records & KTRACER_SITE_GRAPH ? strchr(spec->name, '/') : NULL;
	int err;

	model->depth = U8_MAX;
	if (depth) {
		*depth++ = '\0';
		if (kstrtou8(depth, 10, &model->depth))
			return ktracer_refuse(plan->error, -EINVAL,
					      KTRACER_ITEM "a depth is a number up to %d",
					      self->hook.name, U8_MAX);
	}
	if (spec->offset && kind->records & KTRACER_SITE_RETURN)
		return ktracer_refuse(plan->error, -EINVAL,
				      KTRACER_ITEM "an offset is a number, and only for a kprobe",
				      self->hook.name);
	self->build = spec->ends ? ktracer_module_parse_build(spec->ends) : 0;
	if (spec->ends && !self->build)
		return ktracer_refuse(plan->error, -EINVAL,
				      KTRACER_ITEM "a build id has 40 hexadecimal digits",
				      self->hook.name);
	err = ktracer_action_init(action, &self->hook, spec, sizeof(struct pt_regs), plan->error);
	model->probe.kp.offset = spec->offset;
	model->probe.maxactive = min(IN_FLIGHT_TOTAL / max(plan->return_probes, 1U),
				     self->follows ? IN_FLIGHT_LATER : IN_FLIGHT_MAX);
	action->type = kind->type ? spec->type ?: kind->type : 0;
	action->return_type = spec->return_type ?: kind->return_type;
	model->records = kind->records;
	model->takes_all = spec->flags & KTRACER_ITEM_ALL;
	return err;
}

static int probe_prepare(struct ktracer_hook *hook, struct ktracer_plan *plan)
{
	struct probe_hook *self = to_probe_hook(hook);
	int err = ktracer_switches_check(plan->error);

	err = err ?: ktracer_spec_parse(&self->spec, hook->name, plan->error);
	if (err)
		return err;
	INIT_LIST_HEAD(&self->sites);
	self->follows = self->spec.flags & KTRACER_ITEM_LATER;
	err = probe_make_model(self, plan);
	if (!err && !self->follows) {
		mutex_lock(&ktracer_modules_lock);
		err = probe_add_first_site(self, plan->error);
		mutex_unlock(&ktracer_modules_lock);
	}
	if (err)
		ktracer_spec_destroy(&self->spec);
	return err;
}

static int probe_attach(struct ktracer_hook *hook, struct ktracer_error *error)
{
	struct probe_hook *self = to_probe_hook(hook);
	struct ktracer_site *site;
	int err = 0;

	self->watcher.owner = hook->sink;
	self->watcher.arrived = probe_arrived;
	self->watcher.leaving = probe_leaving;
	mutex_lock(&ktracer_modules_lock);
	site = list_first_entry_or_null(&self->sites, struct ktracer_site, node);
	/* If its module has gone since it was prepared, it waits for the next. */
	if (site && kprobe_gone(&site->probe.kp))
		ktracer_site_retire(site);
	else if (site)
		err = ktracer_site_take_over(site);
	ktracer_sites_flush();
	if (!err)
		ktracer_modules_watch(&self->watcher);
	mutex_unlock(&ktracer_modules_lock);
	return err;
}

static void probe_missed(struct ktracer_hook *hook, struct ktracer_misses *misses)
{
	const struct probe_hook *self = to_probe_hook(hook);
	const struct ktracer_site *site;

	mutex_lock(&ktracer_modules_lock);
	misses->count = self->missed;
	misses->func = self->func;
	list_for_each_entry(site, &self->sites, node) {
		misses->count += ktracer_site_missed(site);
		if (ktracer_site_missed(site))
			misses->func = site->func;
	}
	mutex_unlock(&ktracer_modules_lock);
}

static void probe_detach(struct ktracer_hook *hook)
{
	struct probe_hook *self = to_probe_hook(hook);
	struct ktracer_site *site;

	ktracer_modules_unwatch(&self->watcher);
	mutex_lock(&ktracer_modules_lock);
	list_for_each_entry(site, &self->sites, node)
		ktracer_site_disable(site);
	mutex_unlock(&ktracer_modules_lock);
}

static void probe_retire(struct ktracer_hook *hook)
{
	struct ktracer_site *site, *next;

	mutex_lock(&ktracer_modules_lock);
	list_for_each_entry_safe(site, next, &to_probe_hook(hook)->sites, node)
		ktracer_site_retire(site);
	mutex_unlock(&ktracer_modules_lock);
}

static void probe_release(struct ktracer_hook *hook)
{
	struct probe_hook *self = to_probe_hook(hook);

	mutex_lock(&ktracer_modules_lock);
	ktracer_sites_flush();
	mutex_unlock(&ktracer_modules_lock);
	ktracer_spec_destroy(&self->spec);
}

static const struct ktracer_hook_ops probe_ops = {
	.size = sizeof(struct probe_hook),
	.prepare = probe_prepare,
	.attach = probe_attach,
	.missed = probe_missed,
	.detach = probe_detach,
	.retire = probe_retire,
	.release = probe_release,
};

int ktracer_plan_probe(struct ktracer_plan *plan, const struct ktracer_item *item)
{
	const struct probe_kind *kind = probe_kind_of(item->text);
	int err = ktracer_plan_switches(plan);
	unsigned int before = plan->count;

	err = err ?: ktracer_plan_add_item(plan, &probe_ops, item);
	if (err || plan->count == before || !(kind->records & KTRACER_SITE_RETURN))
		return err;
	if (!(item->flags & KTRACER_ITEM_LATER) &&
	    ++plan->return_probes > KTRACER_RETURN_PROBES_MAX)
		return ktracer_refuse(plan->error, -E2BIG,
				      "the event list has more than %d return probes",
				      KTRACER_RETURN_PROBES_MAX);
	plan->has_graph |= kind->records & KTRACER_SITE_GRAPH;
	return 0;
}
