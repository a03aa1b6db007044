// SPDX-License-Identifier: GPL-2.0-only
/* Putting kprobes into the kernel, and taking them out in batches. */
#include <linux/kallsyms.h>
#include <linux/slab.h>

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

/* Returns the offset of @address in its function, and leaves that one's name in @symbol. */
static unsigned long locate(char *symbol, unsigned long address)
{
	unsigned long offset;
	char *plus;

	sprint_symbol(symbol, address);
	plus = strchr(symbol, '+');
	if (!plus)
		return 0;
	*plus = '\0';
	*strchrnul(plus + 1, '/') = '\0';
	return kstrtoul(plus + 1, 0, &offset) ? 0 : offset;
}

static int site_register(struct ktracer_site *site)
{
	site->probe.kp.flags = KPROBE_FLAG_DISABLED;
	ktracer_site_set_handlers(site);
	if (!has_return(site))
		return register_kprobe(&site->probe.kp);
	/* The kernel allocates these without asking whether it should call the OOM killer. */
	if (si_mem_available() < totalram_pages() / 8 + PFN_UP(site->probe.maxactive * RETURN_SIZE))
		return -ENOMEM;
	return register_kretprobe(&site->probe);
}

/**
 * ktracer_site_create() - register a kprobe, disabled
 * @model: the site, with its kprobe's address or name and offset, but no handlers
 *
 * Context: Process context.
 * Return: The site, or an error pointer; -EDEADLK where a probe would hang the kernel.
 */
struct ktracer_site *ktracer_site_create(const struct ktracer_site *model)
{
	struct ktracer_site *site = kmemdup(model, sizeof(*site), GFP_KERNEL);
	char symbol[KSYM_SYMBOL_LEN];
	unsigned long offset;
	int err;

	lockdep_assert_held(&ktracer_modules_lock);

	if (!site)
		return ERR_PTR(-ENOMEM);
	err = site_register(site);
	if (err) {
		kfree(site);
		return ERR_PTR(err);
	}
	INIT_LIST_HEAD(&site->node);
	list_add(&site->all, &sites);

	site->func = (unsigned long)site->probe.kp.addr;
	offset = locate(symbol, site->func);
	if (within_module(site->func, THIS_MODULE) ||
	    (model->probe.kp.offset && !strcmp(symbol, KTRACER_LOCKED_CLOCK_FUNCTION))) {
		ktracer_site_retire(site);
		ktracer_sites_flush();
		return ERR_PTR(-EDEADLK);
	}
	/* With indirect branch tracking, a probe on a function lies past its first instruction. */
	if (!model->probe.kp.offset)
		site->func -= offset;
	return site;
}

/* Another site from which the sink of @model gets events of that kind at @func, or NULL. */
struct ktracer_site *ktracer_site_find(const struct ktracer_site *model, unsigned long func)
{
	struct ktracer_site *site;

	list_for_each_entry(site, &sites, all)
		if (site->func == func && site->sink == model->sink && site != model &&
		    (site->records == model->records ||
		     site->records == (model->records | KTRACER_SITE_GRAPH)))
			return site;
	return NULL;
}

/* Enables a site that its item names, and retires any that would record its hits again. */
int ktracer_site_take_over(struct ktracer_site *site)
{
	struct ktracer_site *other = ktracer_site_find(site, site->func);

	if (other && other->gives_way)
		ktracer_site_retire(other);
	return enable_kprobe(&site->probe.kp);
}

unsigned int ktracer_sites_count_returns(const struct ktracer_sink *sink)
{
	const struct ktracer_site *site;
	unsigned int count = 0;

	list_for_each_entry(site, &sites, all)
		count += site->sink == sink && has_return(site);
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

	if (register_kprobe(&kprobe))
		return 0;
	address = (unsigned long)kprobe.addr;
	unregister_kprobe(&kprobe);
	return address;
}
