// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/number.h"
#include "capture/energy.h"

/* No zone draws a kilowatt, which is a microjoule in each of this many ns. */
#define NS_PER_MICROJOULE_MIN 1

/* Reads the first word of a file, from its start. */
static bool read_word(int fd, char *word, size_t size)
{
	ssize_t got = pread(fd, word, size - 1, 0);

	if (got <= 0)
		return false;
	word[got] = '\0';
	word[strcspn(word, "\n ")] = '\0';
	return *word;
}

static bool read_number(int fd, uint64_t *number)
{
	char word[32];

	return read_word(fd, word, sizeof(word)) && !number_parse(word, 10, number);
}

static bool load_word(int folder, const char *name, char *word, size_t size)
{
	int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
	bool is_read;

	if (fd < 0)
		return false;
	is_read = read_word(fd, word, size);
	close(fd);
	return is_read;
}

static bool open_zone(struct energy_zone *zone, int folder)
{
	char range[32];

	if (!load_word(folder, "name", zone->name, sizeof(zone->name)) ||
	    !load_word(folder, "max_energy_range_uj", range, sizeof(range)) ||
	    number_parse(range, 10, &zone->range))
		return false;
	zone->fd = openat(folder, "energy_uj", O_RDONLY | O_CLOEXEC);
	if (zone->fd < 0)
		return false;
	if (read_number(zone->fd, &zone->value) && zone->value <= zone->range)
		return true;
	close(zone->fd);
	return false;
}

/* Takes the first reading of each zone in @folder that has a counter; most guests have none. */
void energy_open(struct energy *energy, const char *folder, uint64_t now)
{
	char pattern[PATH_MAX];
	glob_t found;

	energy->count = 0;
	snprintf(pattern, sizeof(pattern), "%s/*", folder);
	if (glob(pattern, 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc && energy->count < ENERGY_ZONES_MAX; i++) {
		struct energy_zone *zone = &energy->zones[energy->count];
		int fd = open(found.gl_pathv[i], O_RDONLY | O_DIRECTORY | O_CLOEXEC);

		if (fd < 0)
			continue;
		*zone = (struct energy_zone){ .first = now, .last = now };
		snprintf(zone->id, sizeof(zone->id), "%s", strrchr(found.gl_pathv[i], '/') + 1);
		energy->count += open_zone(zone, fd);
		close(fd);
	}
	globfree(&found);
}

/* A counter may wrap once between two calls. */
void energy_read(struct energy *energy, uint64_t now)
{
	for (size_t i = 0; i < energy->count; i++) {
		struct energy_zone *zone = &energy->zones[i];
		uint64_t value;

		if (!read_number(zone->fd, &value) || value > zone->range)
			continue;
		zone->used += value - zone->value + (value < zone->value ? zone->range : 0);
		zone->value = value;
		zone->longest = MAX(zone->longest, now - zone->last);
		zone->last = now;
	}
}

/*
 * Returns a line "ID NAME MICROJOULES NS IS_CERTAIN" for each zone, for the caller to free; or NULL
 * without memory. A zone is not certain if it once went unread for long enough to wrap unseen.
 */
char *energy_describe(const struct energy *energy)
{
	char *text = NULL;
	size_t size;
	FILE *file = open_memstream(&text, &size);

	if (!file)
		return NULL;
	for (size_t i = 0; i < energy->count; i++) {
		const struct energy_zone *zone = &energy->zones[i];

		if (zone->last > zone->first)
			fprintf(file, "%s %s %" PRIu64 " %" PRIu64 " %d\n", zone->id, zone->name,
				zone->used, zone->last - zone->first,
				zone->longest / NS_PER_MICROJOULE_MIN < zone->range);
	}
	fclose(file);
	return text;
}

void energy_close(struct energy *energy)
{
	while (energy->count)
		close(energy->zones[--energy->count].fd);
}
