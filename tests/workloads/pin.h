/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef WORKLOADS_PIN_H
#define WORKLOADS_PIN_H

#include <err.h>
#include <sched.h>

static inline void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "cannot move to CPU %d", cpu);
}

#endif
