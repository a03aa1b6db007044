// SPDX-License-Identifier: GPL-2.0-only
#include "support/suite.h"
#include "timeline/task.h"

static struct task_table table;

START_TEST(tasks_that_exited_long_ago_are_freed)
{
	task_set_name(task_table_get(&table, 1), (struct bytes){ "init", 4 });
	for (int tid = 2; tid < 5 * TASK_EXITS_KEPT; tid++)
		task_table_retire(&table, task_table_get(&table, tid));
	ck_assert_uint_eq(table.tasks.count, TASK_EXITS_KEPT + 1);
	ck_assert_str_eq(task_name(task_table_get(&table, 1)), "init");
	task_table_release(&table);
}

START_TEST(the_next_user_of_a_tid_outlives_the_last)
{
	struct task *task = task_table_get(&table, 7);
	uint64_t first = task->serial;

	task_table_retire(&table, task);
	task_table_renew(&table, task);
	ck_assert_uint_ne(task->serial, first);
	task_set_name(task, (struct bytes){ "second", 6 });
	for (int tid = 100; tid < 100 + 2 * TASK_EXITS_KEPT; tid++)
		task_table_retire(&table, task_table_get(&table, tid));
	ck_assert_pstr_eq(task_name(task_table_get(&table, 7)), "second");
	task_table_release(&table);
}

int main(void)
{
	const struct TTest *tests[] = {
		tasks_that_exited_long_ago_are_freed,
		the_next_user_of_a_tid_outlives_the_last,
	};

	return suite_run("tasks", tests, ARRAY_SIZE(tests));
}
