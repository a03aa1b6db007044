// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: hoard
 *
 * Takes all the memory that ktracer will give: 16 threads at once each start a capture with the
 * largest rings that it allows, and then they open copies of a ring until that is refused. Prints
 * the percentage of the available memory that is left after each of the two.
 */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "capture-file.h"

static long available_kb(void)
{
	FILE *file = fopen("/proc/meminfo", "r");
	char line[128];
	long kb = 0;

	while (file && !kb && fgets(line, sizeof(line), file))
		if (!strncmp(line, "MemAvailable:", 13))
			kb = strtol(line + 13, NULL, 10);
	if (!kb)
		errx(2, "no MemAvailable");
	fclose(file);
	return kb;
}

static void *take_rings(void *unused)
{
	struct ktracer_start start;
	int fd = capture_open();

	for (unsigned long kb = 1 << 20; kb >= 16; kb /= 2) {
		start = capture_settings("none", kb);
		if (!ioctl(fd, KTRACER_IOC_START, &start))
			break;
		if (!strstr(start.error, "half the available memory"))
			errx(1, "%lu KiB: %s", kb, start.error);
	}
	return unused;
}

static void *take_copies(void *unused)
{
	while (open(KTRACER_DIR "per_cpu/cpu0", O_RDONLY) >= 0)
		;
	if (errno != ENOMEM)
		err(1, "a copy");
	return unused;
}

static void take(void *(*taker)(void *))
{
	pthread_t threads[KTRACER_CAPTURES_MAX];
	long before = available_kb();

	for (int i = 0; i < KTRACER_CAPTURES_MAX; i++)
		if (pthread_create(&threads[i], NULL, taker, NULL))
			errx(2, "no thread");
	for (int i = 0; i < KTRACER_CAPTURES_MAX; i++)
		pthread_join(threads[i], NULL);
	printf("%ld\n", 100 * available_kb() / before);
}

int main(void)
{
	take(take_rings);
	take(take_copies);
	return 0;
}
