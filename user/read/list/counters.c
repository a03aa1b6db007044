// SPDX-License-Identifier: GPL-2.0-only
/* The counters of --list: those by which this machine can take samples. */
#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>

#include "capture/events/pmu.h"
#include "read/list/listing.h"

#define TRIAL_PERIOD 1000000

/* Returns false if there is no use in trying others. */
static bool list_counter(struct listing *listing, const char *name, const char *pattern)
{
	struct counter counter;
	struct error error;
	char item[600];
	int err;

	if (fnmatch(pattern, name, 0) || pmu_find(PMU_FOLDER, name, &counter, &error))
		return true;
	err = pmu_try(counter, TRIAL_PERIOD, &error);
	if (err == -EACCES || err == -EPERM) {
		listing_miss(listing, "counters", error.text);
		return false;
	}
	snprintf(item, sizeof(item), "sample:%s/PERIOD", name);
	if (!err)
		listing_row(listing, "counter", item, NULL, NULL);
	return true;
}

void list_counters(struct listing *listing, const char *pattern)
{
	struct counter_name known;
	struct counter counter;
	char name[512];
	glob_t found;

	for (size_t i = 0; counter_list(i, &counter, &known); i++)
		if (!list_counter(listing, known.text, pattern))
			return;
	if (glob(PMU_FOLDER "/*/events/*", 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *pmu = found.gl_pathv[i] + strlen(PMU_FOLDER "/");

		snprintf(name, sizeof(name), "%.*s%s", (int)strcspn(pmu, "/"), pmu,
			 strrchr(pmu, '/'));
		/* The others give an event's unit and scale. */
		if (!strchr(name, '.'))
			list_counter(listing, name, pattern);
	}
	globfree(&found);
}
