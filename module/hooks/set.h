/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_HOOKS_SET_H
#define KTRACER_HOOKS_SET_H

#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "hooks/hook.h"

/**
 * struct ktracer_hook_set - the hooks that an instance has attached
 * @lock: keeps polls apart from each other and from changes, which the owner serializes
 * @hooks: the hooks
 * @count: of @hooks
 * @missed: all hits for which the kernel skipped a handler
 * @poll: looks for such hits, while there is a hook that can have them
 */
struct ktracer_hook_set {
	struct mutex lock; /* protects hooks and missed */
	struct list_head hooks;
	unsigned int count;
	u64 missed;
	struct delayed_work poll;
};

void ktracer_hook_set_init(struct ktracer_hook_set *set);
void ktracer_hook_set_destroy(struct ktracer_hook_set *set);
int ktracer_hook_set_attach(struct ktracer_hook_set *set, struct ktracer_plan *plan);
void ktracer_hook_set_commit(struct ktracer_hook_set *set, struct ktracer_plan *plan);
void ktracer_hook_set_poll(struct ktracer_hook_set *set);
size_t ktracer_hook_set_list_refusals(const struct ktracer_hook_set *set, char *text, size_t size);

#endif
