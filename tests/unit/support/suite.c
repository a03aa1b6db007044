// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "suite.h"

/**
 * suite_run() - run tests, each in a process of its own
 * @name: what they test
 * @tests: the tests
 * @count: how many
 *
 * Return: the program's exit status.
 */
int suite_run(const char *name, const struct TTest *const *tests, size_t count)
{
	Suite *suite = suite_create(name);
	TCase *group = tcase_create(name);
	SRunner *runner;
	int failed;

	/* Guests may be taking all the CPUs. */
	tcase_set_timeout(group, 60);
	for (size_t i = 0; i < count; i++)
		tcase_add_test(group, tests[i]);
	suite_add_tcase(suite, group);
	runner = srunner_create(suite);
	srunner_run_all(runner, CK_ENV);
	failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
