// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "compat/lock.h"
#include "compat/sched.h"
#include "compat/unwind.h"
#include "event/locks.h"

/* From the scheduler to the function that sleeps for a lock. */
#define FRAMES_MAX 6
#define WAITERS_MAX 4096

/* Returns the length. A lock that is no static object, nor in one, has no name. */
size_t ktracer_lock_name(char name[KSYM_SYMBOL_LEN], const void *lock)
{
	size_t length;

	/* The kernel would name a module's data after its last function. */
	if (!IS_ENABLED(CONFIG_KALLSYMS_ALL))
		return 0;
	sprint_symbol(name, (unsigned long)lock);
	length = strcspn(name, "/");
	if (!name[length])
		return 0;
	return strstarts(name + length - strlen("+0x0"), "+0x0") ? length - strlen("+0x0") : length;
}

/*
 * @flags are those of contention_begin. Returns 0 if no one task is known to hold the lock. One
 * that exited with it is long freed, and its memory may hold anything.
 */
pid_t ktracer_lock_owner_pid(const void *lock, unsigned int flags)
{
	const struct task_struct *owner = ktracer_lock_owner(lock, flags);
	bool is_alive;
	pid_t pid;

	if (!owner || get_kernel_nofault(pid, &owner->pid))
		return 0;
	rcu_read_lock();
	is_alive = pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_PID) == owner;
	rcu_read_unlock();
	return is_alive ? pid : 0;
}

/* A word from a stack may point to a device's registers, which must not be read. */
static bool is_memory(const void *address)
{
	struct page *page;

	if (!is_vmalloc_addr(address) && !ktracer_is_module_area(address))
		return virt_addr_valid(address);
	page = vmalloc_to_page(address);
	return page && page_is_ram(page_to_pfn(page));
}

static bool read_waiter(struct ktracer_lock_waiter *copy, const void *address)
{
	return IS_ALIGNED((unsigned long)address, sizeof(long)) && is_memory(address) &&
	       !copy_from_kernel_nofault(copy, address, sizeof(*copy));
}

static bool is_on_stack_of(const struct task_struct *task, const void *address)
{
	void *stack;

	return virt_addr_valid(task) && !get_kernel_nofault(stack, &task->stack) &&
	       (unsigned long)(address - stack) < THREAD_SIZE;
}

/* Each waiter lies on the stack of its task, so the one node that does not is the lock's own. */
static const void *find_head(const void *node)
{
	struct ktracer_lock_waiter waiter, next;
	unsigned int left = WAITERS_MAX;

	if (!read_waiter(&waiter, node))
		return NULL;
	while (left-- && read_waiter(&next, waiter.list.next) && next.list.prev == node) {
		node = waiter.list.next;
		if (!is_on_stack_of(next.task, node))
			return node;
		waiter = next;
	}
	return NULL;
}

static bool is_asleep(const struct task_struct *task)
{
	return READ_ONCE(task->__state) & (TASK_NORMAL | TASK_RTLOCK_WAIT) &&
	       !ktracer_task_is_on_cpu(task);
}

/* The flags of the lock that a task sleeps for, by the function that it is in; or 0. */
static unsigned int kind_awaited(struct task_struct *task, char name[KSYM_SYMBOL_LEN])
{
	unsigned long frames[FRAMES_MAX] = {};
	struct ktracer_unwind unwind;
	unsigned int i;

	/* The stack stays mapped, even if the task exits, until this CPU has been preempted. */
	preempt_disable();
	if (is_asleep(task) && ktracer_unwind_is_possible(task)) {
		ktracer_unwind_start(&unwind, task, NULL, 0);
		for (i = 0; i < FRAMES_MAX; i++)
			frames[i] = ktracer_unwind_next(&unwind);
	}
	preempt_enable();
	for (i = 0; i < FRAMES_MAX && frames[i]; i++) {
		sprint_symbol_no_offset(name, frames[i]);
		if (strstarts(name, "__mutex_lock"))
			return LCB_F_MUTEX;
		if (strstarts(name, "rwsem_down"))
			return LCB_F_WRITE;
	}
	return 0;
}

/* Few kernels note which lock a task waits for. But its place in that queue is on its stack. */
static const void *find_on_stack(struct task_struct *task, unsigned int flags)
{
	const void *at = (void *)ktracer_unwind_saved_sp(task), *head;
	struct ktracer_lock_waiter waiter;

	for (; is_on_stack_of(task, at + sizeof(waiter)); at += sizeof(long)) {
		if (copy_from_kernel_nofault(&waiter, at, sizeof(waiter)) || waiter.task != task)
			continue;
		head = find_head(at);
		if (head)
			return ktracer_lock_of_head(head, flags);
	}
	return NULL;
}

static void print_awaited(struct seq_buf *out, struct task_struct *task, char name[KSYM_SYMBOL_LEN])
{
	const unsigned long switches = READ_ONCE(task->nvcsw);
	const void *lock = ktracer_rt_mutex_awaited(task);
	unsigned int flags = LCB_F_RT;
	pid_t owner;

	if (!is_asleep(task))
		return;
	if (!lock) {
		flags = kind_awaited(task, name);
		lock = ktracer_lock_noted(task, flags);
	}
	if (!lock && flags && KTRACER_LOCKS_HAVE_HEADS)
		lock = find_on_stack(task, flags);
	if (!lock || !is_memory(lock))
		return;
	owner = ktracer_lock_owner_pid(lock, flags);
	/* If it has run meanwhile, what was read may be of anything. */
	smp_rmb();
	if (is_asleep(task) && READ_ONCE(task->nvcsw) == switches)
		seq_buf_printf(out, "%d\t%lx\t%d\t%.*s\n", task->pid, (unsigned long)lock, owner,
			       (int)ktracer_lock_name(name, lock), name);
}

/**
 * ktracer_locks_print() - list the tasks that sleep for a mutex, an rwsem or an rt_mutex
 * @out: gets a line for each, with its tid, the lock's address, its owner or 0, and its name
 *
 * Context: Process context.
 */
void ktracer_locks_print(struct seq_buf *out)
{
	char name[KSYM_SYMBOL_LEN];
	struct task_struct *task;
	struct pid *pid;
	int next = 1;

	do {
		rcu_read_lock();
		pid = find_ge_pid(next, &init_pid_ns);
		next = pid_nr(pid) + 1;
		task = pid_task(pid, PIDTYPE_PID);
		if (task)
			print_awaited(out, task, name);
		rcu_read_unlock();
		cond_resched();
	} while (pid);
}
