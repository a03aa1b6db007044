// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "read/replay_options.h"

static int set_speed(void *target, const char *value, struct error *error)
{
	char *end;
	double speed = strtod(value, &end);

	if (end[*end == 'x'] || !isfinite(speed) || speed <= 0)
		return error_set(error, -EINVAL,
				 "not a number above 0; 1 is real time, and 0.1 ten times slower");
	((struct replay_options *)target)->speed = speed;
	return 0;
}

static int set_lanes(void *target, const char *value, struct error *error)
{
	((struct replay_options *)target)->lanes = true;
	return 0;
}

const struct option_spec replay_specs[] = {
	{ "speed", 0, "X", "pace the events: 1 is real time, 0.1 slower", set_speed },
	{ "lanes", 0, NULL, "give each CPU a column, showing who runs", set_lanes },
	{}
};
