/* SPDX-License-Identifier: GPL-2.0-only */
/* One kprobe in the kernel. A probe's item has any number of them, as modules come and go. */
#ifndef KTRACER_HOOKS_SITE_H
#define KTRACER_HOOKS_SITE_H

#include <linux/kprobes.h>

#include "compat/shortcut.h"
#include "event/probe.h"
#include "hooks/error.h"

/* What a site records. */
#define KTRACER_SITE_ENTRY 0x1
#define KTRACER_SITE_RETURN 0x2
#define KTRACER_SITE_GRAPH 0x4

/**
 * struct ktracer_site - one probed address; ktracer_modules_lock protects the lists
 * @probe: the kernel's part; without KTRACER_SITE_RETURN, only its @kp is used
 * @action: what it does with a hit
 * @func: the address in its events
 * @records: KTRACER_SITE_*
 * @depth: for a graph, how many levels beneath it are recorded
 * @is_stale: whether the types that its values and its program rely on no longer hold
 * @takes_all: whether a plain kprobe also records the tasks that are no targets
 * @gives_way: it was found in an arriving module, and goes if a new item names its address
 * @shortcut: may stand in for the breakpoint
 * @node: among those of its item, or those being removed
 * @all: among all sites
 */
struct ktracer_site {
	struct kretprobe probe;
	struct ktracer_action action;
	unsigned long func;
	u8 records;
	u8 depth;
	bool is_stale;
	bool takes_all;
	bool gives_way;
	struct ktracer_shortcut shortcut;
	struct list_head node;
	struct list_head all;
};

void ktracer_site_set_handlers(struct ktracer_site *site);

int ktracer_site_register_return(struct kretprobe *probe);
struct ktracer_site *ktracer_site_create(const struct ktracer_site *model);
struct ktracer_site *ktracer_site_find(const struct ktracer_site *model, unsigned long func);
int ktracer_site_enable(struct ktracer_site *site);
void ktracer_site_disable(struct ktracer_site *site);
int ktracer_site_take_over(struct ktracer_site *site);
unsigned int ktracer_sites_count_returns(const struct ktracer_sink *sink);
unsigned long ktracer_site_missed(const struct ktracer_site *site);
void ktracer_site_retire(struct ktracer_site *site);
void ktracer_sites_flush(void);
unsigned long ktracer_site_resolve(const char *symbol);

int ktracer_switches_check(struct ktracer_error *error);

#endif
