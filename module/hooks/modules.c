// SPDX-License-Identifier: GPL-2.0-only
/* Telling hooks of modules, and looking through a module's own symbols. */
#include <linux/kallsyms.h>
#include <linux/xarray.h>

#include "compat/glob.h"
#include "hooks/modules.h"
#include "hooks/site.h"

/* Protects all here, the departed symbols, and the sites of kprobes. */
DEFINE_MUTEX(ktracer_modules_lock);
static LIST_HEAD(watchers);
static u64 changes;
/* The modules that came after this one and are still there, by address, and the one in question. */
static DEFINE_XARRAY(present);
static const struct module *announced;

/**
 * ktracer_module_next_function() - step through a module's functions
 * @module: a module that a watcher is being told of
 * @symbol: the last one, or zeroed for the first
 *
 * Context: A watcher's callback.
 * Return: false after the last.
 */
bool ktracer_module_next_function(struct module *module, struct ktracer_symbol *symbol)
{
#ifdef CONFIG_KALLSYMS
	const struct mod_kallsyms *table = &module->core_kallsyms;
	const struct elf64_sym *entry;

	/* The table that has the init sections too lasts until the watchers have been told. */
	if (module == announced || READ_ONCE(module->state) == MODULE_STATE_COMING)
		table = rcu_dereference_protected(module->kallsyms,
						  lockdep_is_held(&ktracer_modules_lock));
	while (symbol->next < table->num_symtab) {
		entry = &table->symtab[symbol->next++];
		symbol->name = table->strtab + entry->st_name;
		symbol->address = entry->st_value;
		symbol->size = entry->st_size;
		/* Each function has padding before it, with a name of its own. */
		if (ELF_ST_TYPE(entry->st_info) == STT_FUNC &&
		    within_module(symbol->address, module) && !strstarts(symbol->name, "__pfx_") &&
		    !strstarts(symbol->name, "__cfi_"))
			return true;
	}
#endif
	return false;
}

/**
 * ktracer_module_matches() - tell whether a function is one that a pattern names, or a clone of one
 * @module: its module
 * @name: its name
 * @pattern: [MODULE:]GLOB; an exact name's clone suffix counts for nothing, as a rebuild changes it
 *
 * Context: A watcher's callback.
 * Return: true if it is.
 */
bool ktracer_module_matches(const struct module *module, const char *name, const char *pattern)
{
	static char glob[KSYM_NAME_LEN], stem[KSYM_NAME_LEN];
	const char *colon = strchr(pattern, ':');

	lockdep_assert_held(&ktracer_modules_lock);

	if (colon) {
		strscpy(glob, pattern, min_t(size_t, colon - pattern + 1, sizeof(glob)));
		if (!ktracer_glob_match(glob, module->name))
			return false;
		pattern = colon + 1;
	}
	if (strstr(name, ".cold"))
		return false;
	if (strchr(pattern, '.') && strpbrk(pattern, "*?["))
		return ktracer_glob_match(pattern, name);
	strscpy(glob, pattern, min(strcspn(pattern, ".") + 1, sizeof(glob)));
	strscpy(stem, name, min(strcspn(name, ".") + 1, sizeof(stem)));
	return ktracer_glob_match(glob, stem);
}

static int modules_notify(struct notifier_block *block, unsigned long state, void *data)
{
	struct ktracer_watcher *watcher;
	struct module *module = data;

	if (module == THIS_MODULE)
		return NOTIFY_DONE;
	mutex_lock(&ktracer_modules_lock);
	announced = module;
	if (state == MODULE_STATE_GOING)
		xa_erase(&present, (unsigned long)module);
	else if (xa_is_err(xa_store(&present, (unsigned long)module, module, GFP_KERNEL)))
		pr_warn("ktracer: out of memory; later probes may not find %s\n", module->name);
	list_for_each_entry(watcher, &watchers, node) {
		if (state != MODULE_STATE_COMING)
			watcher->leaving(watcher, module, state == MODULE_STATE_LIVE);
		else if (watcher->arrived)
			watcher->arrived(watcher, module);
	}
	/* Watchers only retire their sites, so that all those of a module go at once. */
	if (IS_ENABLED(CONFIG_KPROBES))
		ktracer_sites_flush();
	announced = NULL;
	WRITE_ONCE(changes, changes + 1);
	mutex_unlock(&ktracer_modules_lock);
	return NOTIFY_OK;
}

/* After the notifier of kprobes, which learns there what of a module must not be probed. */
static struct notifier_block notifier = { .notifier_call = modules_notify, .priority = -1 };

/**
 * ktracer_modules_replay() - tell watchers again of the modules that have arrived
 * @owner: whose watchers
 *
 * After a change of event list, this arms what came before the new hooks watched, and what they
 * left to the old ones.
 *
 * Context: Process context.
 */
void ktracer_modules_replay(const void *owner)
{
	struct ktracer_watcher *watcher;
	struct module *module;
	unsigned long index;

	mutex_lock(&ktracer_modules_lock);
	xa_for_each(&present, index, module)
		list_for_each_entry(watcher, &watchers, node)
			if (watcher->owner == owner && module->state != MODULE_STATE_GOING)
				watcher->arrived(watcher, module);
	mutex_unlock(&ktracer_modules_lock);
}

/* Rises whenever a module comes, finishes its init, or goes. */
u64 ktracer_modules_changes(void)
{
	return READ_ONCE(changes);
}

void ktracer_modules_watch(struct ktracer_watcher *watcher)
{
	lockdep_assert_held(&ktracer_modules_lock);

	list_add_tail(&watcher->node, &watchers);
}

void ktracer_modules_unwatch(struct ktracer_watcher *watcher)
{
	mutex_lock(&ktracer_modules_lock);
	list_del(&watcher->node);
	mutex_unlock(&ktracer_modules_lock);
}

int ktracer_modules_init(void)
{
	return register_module_notifier(&notifier);
}

void ktracer_modules_exit(void)
{
	unregister_module_notifier(&notifier);
	xa_destroy(&present);
}
