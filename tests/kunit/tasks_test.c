// SPDX-License-Identifier: GPL-2.0-only
/* The task table. */
#include <kunit/test.h>
#include <linux/slab.h>

#include "event/tasks.h"

/* Above any tid that the kernel gives out. */
#define TID (PID_MAX_LIMIT + 1)

struct fixture {
	struct ktracer_tasks tasks;
	struct task_struct *task;
	struct ktracer_task *copy;
};

static int tasks_set_up(struct kunit *test)
{
	struct fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, f);
	test->priv = f;
	KUNIT_ASSERT_EQ(test, ktracer_tasks_init(&f->tasks), 0);
	f->task = kunit_kzalloc(test, sizeof(*f->task), GFP_KERNEL);
	f->copy = kvcalloc(ktracer_tasks_capacity(&f->tasks), sizeof(*f->copy), GFP_KERNEL);
	return f->task && f->copy ? 0 : -ENOMEM;
}

static void tasks_tear_down(struct kunit *test)
{
	struct fixture *f = test->priv;

	kvfree(f->copy);
	ktracer_tasks_destroy(&f->tasks);
}

static void name(struct fixture *f, pid_t tid, u64 born, const char *comm, u64 since)
{
	f->task->pid = tid;
	f->task->tgid = tid;
	f->task->start_time = born;
	ktracer_tasks_name(&f->tasks, f->task, comm, since);
}

static void old_names_are_kept(struct kunit *test)
{
	struct fixture *f = test->priv;

	name(f, TID, 1, "first", 10);
	name(f, TID, 1, "second", 20);
	KUNIT_ASSERT_EQ(test, ktracer_tasks_copy(&f->tasks, f->copy), 2);
	KUNIT_EXPECT_STREQ(test, f->copy[0].comm, "second");
	KUNIT_EXPECT_EQ(test, f->copy[0].flags, 0);
	KUNIT_EXPECT_STREQ(test, f->copy[1].comm, "first");
	KUNIT_EXPECT_EQ(test, f->copy[1].since, 10);
	KUNIT_EXPECT_EQ(test, f->copy[1].flags, KTRACER_TASK_PAST);
}

static void a_reused_tid_is_a_new_task(struct kunit *test)
{
	struct fixture *f = test->priv;

	name(f, TID, 1, "same", 10);
	name(f, TID, 2, "same", 20);
	KUNIT_ASSERT_EQ(test, ktracer_tasks_copy(&f->tasks, f->copy), 2);
	KUNIT_EXPECT_EQ(test, f->copy[0].born, 2);
	KUNIT_EXPECT_EQ(test, f->copy[1].born, 1);
}

static void exits_free_their_slots(struct kunit *test)
{
	struct fixture *f = test->priv;
	int i;

	for (i = 0; i < KTRACER_TASK_HISTORY + 5; i++) {
		name(f, TID + i, i, "brief", i);
		ktracer_tasks_retire(&f->tasks, TID + i);
	}
	KUNIT_EXPECT_NULL(test, ktracer_tasks_find(&f->tasks, TID));
	KUNIT_EXPECT_EQ(test, f->tasks.untracked, 0);
	KUNIT_EXPECT_EQ(test, ktracer_tasks_forgotten(&f->tasks), 5);
	KUNIT_EXPECT_EQ(test, ktracer_tasks_copy(&f->tasks, f->copy), KTRACER_TASK_HISTORY);
}

static void overflow_is_counted(struct kunit *test)
{
	struct fixture *f = test->priv;
	int count = BIT(f->tasks.bits) + 1000, found = 0, i;

	for (i = 0; i < count; i++)
		name(f, TID + i, 1, "many", 1);
	for (i = 0; i < count; i++)
		found += !!ktracer_tasks_find(&f->tasks, TID + i);
	KUNIT_EXPECT_LT(test, found, count);
	KUNIT_EXPECT_EQ(test, f->tasks.untracked, count - found);
}

static void a_scan_adds_the_living_and_retires_the_dead(struct kunit *test)
{
	struct fixture *f = test->priv;
	struct ktracer_task_slot *self;

	name(f, TID, 1, "gone", 10);
	ktracer_tasks_scan(&f->tasks, 20);
	ktracer_tasks_scan(&f->tasks, 30);
	KUNIT_EXPECT_NULL(test, ktracer_tasks_find(&f->tasks, TID));
	self = ktracer_tasks_find(&f->tasks, current->pid);
	KUNIT_ASSERT_NOT_NULL(test, self);
	KUNIT_EXPECT_STREQ(test, self->task.comm, current->comm);
	KUNIT_EXPECT_EQ(test, self->task.since, 20);
}

static struct kunit_case tasks_cases[] = { KUNIT_CASE(old_names_are_kept),
					   KUNIT_CASE(a_reused_tid_is_a_new_task),
					   KUNIT_CASE(exits_free_their_slots),
					   KUNIT_CASE(overflow_is_counted),
					   KUNIT_CASE(a_scan_adds_the_living_and_retires_the_dead),
					   {} };

static struct kunit_suite tasks_suite = {
	.name = "ktracer-tasks",
	.init = tasks_set_up,
	.exit = tasks_tear_down,
	.test_cases = tasks_cases,
};

kunit_test_suite(tasks_suite);
