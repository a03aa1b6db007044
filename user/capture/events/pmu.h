/* SPDX-License-Identifier: GPL-2.0-only */
/* The counters that this machine has. */
#ifndef CAPTURE_EVENTS_PMU_H
#define CAPTURE_EVENTS_PMU_H

#include "base/error.h"
#include "event/counter.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"

bool pmu_has_perf(void);
int pmu_find(const char *folder, const char *name, struct counter *counter, struct error *error);
int pmu_try(struct counter counter, uint64_t period, struct error *error);

#endif
