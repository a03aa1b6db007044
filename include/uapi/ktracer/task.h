/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The task table, which names tasks whose fork or rename is no longer in any ring.
 *
 * A tid has one entry for each name that it has had. The entry that holds at some time is the last
 * whose @since is not later. Entries come in no order, and one may come twice.
 */
#ifndef _UAPI_KTRACER_TASK_H
#define _UAPI_KTRACER_TASK_H

#include <linux/types.h>

#define KTRACER_COMM_SIZE 16

/* Bits of ktracer_task.flags. */
#define KTRACER_TASK_KERNEL 0x1 /* a kernel thread */
#define KTRACER_TASK_PAST 0x2 /* it has since exited, or taken another name or tid */
#define KTRACER_TASK_BYSTANDER 0x4 /* its tid was no target when the table was read */

/**
 * struct ktracer_task - one name of one task
 * @since: the raw time from which the entry holds; KTRACER_TIME_NS alone if from before tracing
 * @born: when the task was made, in ns of CLOCK_MONOTONIC; tells the users of one tid apart
 * @tid: in the initial pid namespace; 0 in an unused entry
 * @pid: its process
 * @comm: its name: any bytes, ended by a NUL
 * @flags: KTRACER_TASK_*
 * @reserved: zero
 */
struct ktracer_task {
	__u64 since;
	__u64 born;
	__s32 tid;
	__s32 pid;
	char comm[KTRACER_COMM_SIZE];
	__u32 flags;
	__u32 reserved;
};

#endif
