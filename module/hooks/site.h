/* SPDX-License-Identifier: GPL-2.0-only */
/* One kprobe in the kernel. A probe's item has any number of them, as modules come and go. */
#ifndef KTRACER_HOOKS_SITE_H
#define KTRACER_HOOKS_SITE_H

#include <linux/kprobes.h>

#include "hooks/spec.h"

/* What a site records. */
#define KTRACER_SITE_ENTRY 0x1
#define KTRACER_SITE_RETURN 0x2
#define KTRACER_SITE_GRAPH 0x4

/**
 * struct ktracer_site - one probed address; ktracer_modules_lock protects the lists
 * @probe: the kernel's part; without KTRACER_SITE_RETURN, only its @kp is used
 * @sink: where its events go
 * @func: the address in them
 * @fetches: those of its item
 * @type: of its event at entry
 * @return_type: of that at the return
 * @records: KTRACER_SITE_*
 * @wants_stack: whether a stack follows its first event
 * @is_trigger: whether the trigger watches it
 * @takes_all: whether a plain kprobe also records the tasks that are no targets
 * @gives_way: it was found in an arriving module, and goes if a new item names its address
 * @node: among those of its item, or those being removed
 * @all: among all sites
 */
struct ktracer_site {
	struct kretprobe probe;
	struct ktracer_sink *sink;
	unsigned long func;
	struct ktracer_fetches fetches;
	u16 type;
	u16 return_type;
	u8 records;
	bool wants_stack;
	bool is_trigger;
	bool takes_all;
	bool gives_way;
	struct list_head node;
	struct list_head all;
};

void ktracer_site_set_handlers(struct ktracer_site *site);

struct ktracer_site *ktracer_site_create(const struct ktracer_site *model);
struct ktracer_site *ktracer_site_find(const struct ktracer_site *model, unsigned long func);
int ktracer_site_take_over(struct ktracer_site *site);
unsigned int ktracer_sites_count_returns(const struct ktracer_sink *sink);
unsigned long ktracer_site_missed(const struct ktracer_site *site);
void ktracer_site_retire(struct ktracer_site *site);
void ktracer_sites_flush(void);
unsigned long ktracer_site_resolve(const char *symbol);

int ktracer_switches_check(struct ktracer_error *error);

#endif
