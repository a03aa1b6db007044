// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: children COUNT
 *
 * Forks COUNT children, one after another. Child N calls getpgid(), takes the name child-N, calls
 * getsid() and exits. Prints "TID N" for each.
 */
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "argument.h"

int main(int argc, char **argv)
{
	long count = argument(argc, argv, 1);

	for (long index = 0; index < count; index++) {
		char name[32];
		int child, status;

		snprintf(name, sizeof(name), "child-%ld", index);
		child = fork();
		if (child == 0)
			_exit(getpgid(0) < 0 || prctl(PR_SET_NAME, name) || getsid(0) < 0);
		if (child < 0 || waitpid(child, &status, 0) < 0 || status)
			errx(1, "%s failed", name);
		printf("%d %ld\n", child, index);
	}
	return 0;
}
