/* SPDX-License-Identifier: GPL-2.0-only */
/* The energy that the powercap (RAPL) counters measure during a recording. */
#ifndef CAPTURE_ENERGY_H
#define CAPTURE_ENERGY_H

#include <stddef.h>
#include <stdint.h>

#define ENERGY_FOLDER "/sys/class/powercap"
#define ENERGY_ZONES_MAX 64

struct energy_zone {
	char id[64]; /* Its folder, such as "intel-rapl:0". */
	char name[64]; /* What it measures, such as "package-0". */
	int fd;
	uint64_t range; /* The microjoules at which it wraps. */
	uint64_t value; /* Its latest reading. */
	uint64_t used; /* Microjoules since its first reading. */
	uint64_t first; /* The time of the first reading. */
	uint64_t last;
	uint64_t longest; /* The most time between two readings. */
};

/* All zero has no counters. */
struct energy {
	struct energy_zone zones[ENERGY_ZONES_MAX];
	size_t count;
};

void energy_open(struct energy *energy, const char *folder, uint64_t now);
void energy_read(struct energy *energy, uint64_t now);
char *energy_describe(const struct energy *energy);
void energy_close(struct energy *energy);

#endif
