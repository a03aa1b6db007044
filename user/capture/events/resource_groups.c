// SPDX-License-Identifier: GPL-2.0-only
/* The groups "memory" and "power", which are made of the kernel's own trace events. */
#include "capture/events/trace_events.h"

/**
 * struct member - one of a group's events; they end with an empty one
 * @system: its system
 * @name: its name
 * @flags: those of its item for the module
 */
struct member {
	const char *system;
	const char *name;
	const char *flags;
};

/* What a target allocates, anybody may free. */
static const struct member memory_members[] = {
	{ "exceptions", "page_fault_user", "+targets+stack" },
	{ "exceptions", "page_fault_kernel", "+targets+stack" },
	{ "kmem", "kmalloc", "+targets+stack+kernel" },
	{ "kmem", "kmem_cache_alloc", "+targets+stack+kernel" },
	{ "kmem", "mm_page_alloc", "+targets+stack+kernel" },
	{ "kmem", "kfree", "" },
	{ "kmem", "kmem_cache_free", "" },
	{ "kmem", "mm_page_free", "" },
	{},
};

static const struct member power_members[] = {
	{ "power", "cpu_idle", "" },
	{ "power", "cpu_frequency", "" },
	{ "timer", "timer_expire_entry", "" },
	{},
};

static int add_members(struct expansion *expansion, const struct item *item,
		       const struct member *member, struct error *error)
{
	bool has_any = false;

	if (item->wants_stack)
		return error_set(error, -EINVAL, "%s: this group chooses its own stacks; write %s",
				 item->text, item->name);
	for (; member->name; member++) {
		int added = trace_events_add(expansion, item, member->system, member->name,
					     member->flags, error);

		if (added < 0)
			return added;
		if (!added)
			expansion_note(expansion, "%s: this kernel has no %s:%s", item->text,
				       member->system, member->name);
		has_any |= added;
	}
	if (has_any)
		return 0;
	return error_set(error, -ENOENT, "%s: tracefs lists none of its events; %s", item->text,
			 "it needs root, CONFIG_EVENT_TRACING and no lockdown");
}

int expand_memory(struct expansion *expansion, const struct item *item, struct error *error)
{
	return add_members(expansion, item, memory_members, error);
}

/* Interrupts and wake-ups tell what ended each idle period. */
int expand_power(struct expansion *expansion, const struct item *item, struct error *error)
{
	int err = add_members(expansion, item, power_members, error);

	expansion->wants_energy = true;
	err = err ?: expansion_add(expansion, item, item->text, error, "irq");
	return err ?: expansion_add(expansion, item, item->text, error, "sched");
}
