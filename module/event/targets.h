/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_EVENT_TARGETS_H
#define KTRACER_EVENT_TARGETS_H

#include <linux/bitops.h>
#include <linux/sched.h>
#include <linux/spinlock.h>
#include <ktracer/capture.h>

/**
 * struct ktracer_targets - whose syscalls and probes are wanted; all zero means everybody's
 * @bits: one for each tid, which is set or cleared when a task gets that tid; or NULL
 * @awaited: a task that becomes a target at its next execve, or -1
 * @reader: the process that is never one
 * @scope: what makes a task one
 * @cgroup: for KTRACER_SCOPE_CGROUP
 * @lock: keeps a scan from coming between a fork's look at the parent and its marking of the child
 */
struct ktracer_targets {
	unsigned long *bits;
	pid_t awaited;
	pid_t reader;
	enum ktracer_scope scope;
	struct cgroup *cgroup;
	raw_spinlock_t lock;
};

int ktracer_targets_init(struct ktracer_targets *targets, enum ktracer_scope scope);
void ktracer_targets_destroy(struct ktracer_targets *targets);
int ktracer_targets_add_process(struct ktracer_targets *targets, pid_t vpid);
int ktracer_targets_await(struct ktracer_targets *targets, pid_t vpid);
int ktracer_targets_set_cgroup(struct ktracer_targets *targets, int fd);
void ktracer_targets_scan(struct ktracer_targets *targets);
void ktracer_targets_fork(struct ktracer_targets *targets, struct task_struct *child);
void ktracer_targets_exec(struct ktracer_targets *targets, pid_t old_tid);
void ktracer_targets_move(struct ktracer_targets *targets, struct task_struct *task, bool group);
bool ktracer_targets_may_use(const struct ktracer_targets *targets, const struct mm_struct *mm);

static __always_inline bool ktracer_targets_have(const struct ktracer_targets *targets,
						 const struct task_struct *task)
{
	return !targets->bits || arch_test_bit((unsigned int)task->pid, targets->bits);
}

static inline bool ktracer_targets_have_tid(const struct ktracer_targets *targets, pid_t tid)
{
	return !targets->bits || test_bit(tid, targets->bits);
}

#endif
