/* SPDX-License-Identifier: GPL-2.0-only */
/* The names that perf gives to the counters which every PMU may have. */
#ifndef EVENT_COUNTER_H
#define EVENT_COUNTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As in struct perf_event_attr. */
struct counter {
	uint32_t type;
	uint64_t config;
};

struct counter_name {
	char text[48];
};

bool counter_list(size_t index, struct counter *counter, struct counter_name *name);
bool counter_parse(const char *text, struct counter *counter);
struct counter_name counter_name(struct counter counter);
bool counter_is_clock(struct counter counter);

#endif
