// SPDX-License-Identifier: GPL-2.0-only
/*
 * Places and values get numbers by their order, so that runs of one shape print the same test.
 * Each store to a place has a value of its own, so a load's value says which store it reads.
 */
#include <stdio.h>

#include "herd.h"

/* The index of the first access to the same place. */
static int place_of(const struct access *trace, int i)
{
	int first = 0;

	while (trace[first].place != trace[i].place)
		first++;
	return first;
}

static int value_of(const struct access *trace, int count, int i)
{
	int value = 0;

	for (int j = 0; j < count; j++)
		value += trace[j].is_store && trace[j].place == trace[i].place &&
			 trace[j].turn <= trace[i].turn;
	return value;
}

static void print_barriers(const struct access *before, const struct access *after)
{
	static const char *const names[BARRIERS] = {
		[BARRIER_FULL] = "smp_mb",
		[BARRIER_READ] = "smp_rmb",
		[BARRIER_WRITE] = "smp_wmb",
	};

	for (enum barrier kind = 0; kind < BARRIERS; kind++)
		if (before->cpu == after->cpu && before->barriers[kind] != after->barriers[kind])
			printf(" %s();", names[kind]);
}

static void print_cpu(const struct access *trace, int count, enum cpu cpu)
{
	printf(" P%d(", cpu);
	for (int i = 0; i < count; i++)
		if (place_of(trace, i) == i)
			printf("%sint *x%d", i ? ", " : "", i);
	printf(") {");
	for (int i = 0; i < count; i++) {
		const struct access *access = &trace[i];

		if (access->cpu != cpu)
			continue;
		if (i)
			print_barriers(access - 1, access);
		if (access->is_store)
			printf(" %sx%d, %d);",
			       access->is_ordered ? "smp_store_release(" : "WRITE_ONCE(*",
			       place_of(trace, i), value_of(trace, count, i));
		else
			printf(" int r%d = %sx%d);", i,
			       access->is_ordered ? "smp_load_acquire(" : "READ_ONCE(*",
			       place_of(trace, i));
	}
	printf(" }");
}

/* Prints one line: what herd7 should observe, and the test but for its title. */
void herd_print(const struct access *trace, int count, bool is_allowed)
{
	printf("%s {}", is_allowed ? "Sometimes" : "Never");
	print_cpu(trace, count, WRITER);
	print_cpu(trace, count, OTHER);
	printf(" exists (true");
	for (int i = 0; i < count; i++) {
		bool is_last = trace[i].is_store;

		for (int j = 0; j < count; j++)
			is_last &= trace[j].place != trace[i].place ||
				   trace[j].turn <= trace[i].turn;
		if (is_last)
			printf(" /\\ x%d=%d", place_of(trace, i), value_of(trace, count, i));
		else if (!trace[i].is_store)
			printf(" /\\ %d:r%d=%d", trace[i].cpu, i, value_of(trace, count, i));
	}
	puts(")");
}
