// SPDX-License-Identifier: GPL-2.0-only
/* Putting kprobes into the kernel, and taking them out in batches. */
#include <linux/kallsyms.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "hooks/function.h"
#include "hooks/modules.h"
#include "hooks/site.h"

/* At most what the kernel keeps for each call that awaits its return. */
#define RETURN_SIZE (128 + 16UL * num_possible_cpus())
/* Removing any number of probes at once waits for RCU once. */
#define BATCH 512

static LIST_HEAD(sites);
static LIST_HEAD(retired);

static bool has_return(const struct ktracer_site *site)
{
	return IS_ENABLED(CONFIG_KRETPROBES) && site->records & KTRACER_SITE_RETURN;
}

/**
 * struct place - where an address lies
 * @name: of its function
 * @start: of that function; the address itself if it has no name
 * @size: up to the next symbol, or to the end of a module's memory
 */
struct place {
	char name[KSYM_SYMBOL_LEN];
	unsigned long start;
	unsigned long size;
};

static void locate(struct place *place, unsigned long address)
{
	unsigned long offset = 0;
	char *plus;

	sprint_symbol(place->name, address);
	plus = strchrnul(place->name, '+');
	if (sscanf(plus, "+%lx/%lx", &offset, &place->size) != 2)
		place->size = 0;
	*plus = '\0';
	place->start = address - offset;
}

/*
 * To register a probe that is not at an ftrace call, even a disabled one, the kernel decodes the
 * whole function. It takes a module's last one to fill its page, and reads on into the next.
 */
static bool is_undecodable(unsigned long address)
{
	struct place place;
	char byte;

	if (!KTRACER_KPROBES_DECODE_FUNCTIONS)
		return false;
	locate(&place, address);
	return copy_from_kernel_nofault(&byte, (void *)place.start + place.size, sizeof(byte));
}

/* What every probe must pass, at @offset from the symbol at @address. */
static int site_check(unsigned long address, unsigned int offset)
{
	struct place place;
	char *suffix;
	int err = 0;

	locate(&place, address + offset);
	if (within_module(place.start, THIS_MODULE) ||
	    (offset && !strcmp(place.name, KTRACER_LOCKED_CLOCK_FUNCTION)))
		return -EDEADLK;
	if (IS_ENABLED(CONFIG_DYNAMIC_FTRACE)) {
		err = ktracer_filter_try(place.start, NULL);
		if (!err && !offset && IS_ENABLED(CONFIG_KPROBES_ON_FTRACE))
			return 0;
		/* A .cold part has no ftrace call, and goes by the function that it came from. */
		suffix = strchr(place.name, '.');
		if (err == -EINVAL && suffix) {
			*suffix = '\0';
			err = ktracer_filter_try(0, place.name);
		}
	}
	/* As with kprobe_events: much that is notrace is so because tracers call it. */
	if (err == -EINVAL)
		err = IS_ENABLED(CONFIG_KPROBE_EVENTS_ON_NOTRACE) ? 0 : -EPERM;
	return err ?: is_undecodable(address + offset) ? -EFAULT : 0;
}

/* Only registering a probe gives a name's address, so first rule out what that crashes on. */
static int site_check_name(const char *name, unsigned int offset)
{
	unsigned long address = ktracer_modules_search(name, offset, is_undecodable);

	return address ? site_check(address, offset) : 0;
}

/* The kernel allocates a kretprobe's calls without asking whether to call the OOM killer. */
int ktracer_site_register_return(struct kretprobe *probe)
{
	if (si_mem_available() <
	    totalram_pages() / 8 + PFN_UP(probe->maxactive * (RETURN_SIZE + probe->data_size)))
		return -ENOMEM;
	return register_kretprobe(probe);
}

static int site_register(struct ktracer_site *site)
{
	site->probe.kp.flags = KPROBE_FLAG_DISABLED;
	ktracer_site_set_handlers(site);
	return has_return(site) ? ktracer_site_register_return(&site->probe) :
				  register_kprobe(&site->probe.kp);
}

/**
 * ktracer_site_create() - register a kprobe, disabled
 * @model: the site, with its kprobe's address or name and offset, but no handlers
 *
 * Context: Process context.
 * Return: The site, or an error pointer: -EDEADLK, -EPERM or -EFAULT where a probe is not safe.
 */
struct ktracer_site *ktracer_site_create(const struct ktracer_site *model)
{
	const struct kprobe *kprobe = &model->probe.kp;
	struct ktracer_site *site;
	struct place place;
	int err;

	lockdep_assert_held(&ktracer_modules_lock);

	err = kprobe->addr ? site_check((unsigned long)kprobe->addr, kprobe->offset) :
			     site_check_name(kprobe->symbol_name, kprobe->offset);
	if (err)
		return ERR_PTR(err);
	site = kmemdup(model, sizeof(*site), GFP_KERNEL);
	err = site ? site_register(site) : -ENOMEM;
	if (err) {
		kfree(site);
		return ERR_PTR(err);
	}
	INIT_LIST_HEAD(&site->node);
	list_add(&site->all, &sites);

	site->func = (unsigned long)site->probe.kp.addr;
	/* With indirect branch tracking, a probe on a function lies past its first instruction. */
	if (!kprobe->offset) {
		locate(&place, site->func);
		site->func = place.start;
	}
	err = kprobe->addr ? 0 : site_check(site->func - kprobe->offset, kprobe->offset);
	if (!err)
		return site;
	ktracer_site_retire(site);
	ktracer_sites_flush();
	return ERR_PTR(err);
}

/* Another site from which the sink of @model gets events of that kind at @func, or NULL. */
struct ktracer_site *ktracer_site_find(const struct ktracer_site *model, unsigned long func)
{
	struct ktracer_site *site;

	list_for_each_entry(site, &sites, all)
		if (site->func == func && site->action.sink == model->action.sink &&
		    site != model &&
		    (site->records == model->records ||
		     site->records == (model->records | KTRACER_SITE_GRAPH)))
			return site;
	return NULL;
}

int ktracer_site_enable(struct ktracer_site *site)
{
	lockdep_assert_held(&ktracer_modules_lock);

	if (ktracer_shortcut_open(&site->shortcut, &site->probe.kp,
				  ktracer_action_fields_end(&site->action)))
		return 0;
	return enable_kprobe(&site->probe.kp);
}

/* For good. Its handlers may run until ktracer_sites_flush(). */
void ktracer_site_disable(struct ktracer_site *site)
{
	lockdep_assert_held(&ktracer_modules_lock);

	ktracer_shortcut_close(&site->shortcut);
	disable_kprobe(&site->probe.kp);
}

/* Enables a site that its item names, and retires any that would record its hits again. */
int ktracer_site_take_over(struct ktracer_site *site)
{
	struct ktracer_site *other = ktracer_site_find(site, site->func);

	if (other && other->gives_way)
		ktracer_site_retire(other);
	return ktracer_site_enable(site);
}

unsigned int ktracer_sites_count_returns(const struct ktracer_sink *sink)
{
	const struct ktracer_site *site;
	unsigned int count = 0;

	list_for_each_entry(site, &sites, all)
		count += site->action.sink == sink && has_return(site);
	return count;
}

unsigned long ktracer_site_missed(const struct ktracer_site *site)
{
	return READ_ONCE(site->probe.kp.nmissed) + (unsigned int)READ_ONCE(site->probe.nmissed);
}

/* Takes a site from its item. Its handlers may run until ktracer_sites_flush(). */
void ktracer_site_retire(struct ktracer_site *site)
{
	lockdep_assert_held(&ktracer_modules_lock);

	list_del(&site->all);
	list_move_tail(&site->node, &retired);
}

/* Unregisters and frees every retired site. */
void ktracer_sites_flush(void)
{
	static struct kretprobe *returns[BATCH];
	static struct kprobe *hits[BATCH];
	struct ktracer_site *site, *next;
	int return_count, hit_count;

	lockdep_assert_held(&ktracer_modules_lock);

	while (!list_empty(&retired)) {
		LIST_HEAD(batch);

		return_count = 0;
		hit_count = 0;
		list_for_each_entry_safe(site, next, &retired, node) {
			if (return_count + hit_count == BATCH)
				break;
			ktracer_shortcut_close(&site->shortcut);
			if (has_return(site))
				returns[return_count++] = &site->probe;
			else
				hits[hit_count++] = &site->probe.kp;
			list_move(&site->node, &batch);
		}
		unregister_kprobes(hits, hit_count);
		if (IS_ENABLED(CONFIG_KRETPROBES))
			unregister_kretprobes(returns, return_count);
		list_for_each_entry_safe(site, next, &batch, node)
			kfree(site);
	}
}

/**
 * ktracer_site_resolve() - look a function up, as no exported function of the kernel does
 * @symbol: FUNC or MODULE:FUNC
 *
 * Context: Process context.
 * Return: Where a probe on it would be, or 0.
 */
unsigned long ktracer_site_resolve(const char *symbol)
{
	struct kprobe kprobe = { .symbol_name = symbol, .flags = KPROBE_FLAG_DISABLED };
	unsigned long address;

	if (site_check_name(symbol, 0) || register_kprobe(&kprobe))
		return 0;
	address = (unsigned long)kprobe.addr;
	unregister_kprobe(&kprobe);
	return address;
}
