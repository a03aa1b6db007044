/* SPDX-License-Identifier: GPL-2.0-only */
/* The energy that the powercap (RAPL) counters measure during a recording. */
#ifndef CAPTURE_ENERGY_H
#define CAPTURE_ENERGY_H

#include <stddef.h>
#include <stdint.h>

#define ENERGY_FOLDER "/sys/class/powercap"
#define ENERGY_ZONES_MAX 64

/**
 * struct energy_zone - one counter
 * @id: its folder, such as "intel-rapl:0"
 * @name: what it measures, such as "package-0"
 * @fd: its file
 * @range: the microjoules at which it wraps
 * @value: its latest reading
 * @used: microjoules since its first
 * @first: the time of that
 * @last: the time of the latest
 * @longest: the most time between two readings
 */
struct energy_zone {
	char id[64];
	char name[64];
	int fd;
	uint64_t range;
	uint64_t value;
	uint64_t used;
	uint64_t first;
	uint64_t last;
	uint64_t longest;
};

/**
 * struct energy - all zero has no counters
 * @zones: those that can be read
 * @count: how many
 */
struct energy {
	struct energy_zone zones[ENERGY_ZONES_MAX];
	size_t count;
};

void energy_open(struct energy *energy, const char *folder, uint64_t now);
void energy_read(struct energy *energy, uint64_t now);
char *energy_describe(const struct energy *energy);
void energy_close(struct energy *energy);

#endif
