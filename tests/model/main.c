// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: model overwrite|stream|snapshot EVENTS INTERRUPTS MOVES
 *
 * Tries every run within the bounds, which model.h explains. Prints the first fault and exits with
 * 1, or prints what it has covered.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "model.h"

int main(int argc, char **argv)
{
	struct bounds bounds = { .records = 8, .long_event = 3 };

	if (argc != 5)
		errx(2, "usage: model overwrite|stream|snapshot EVENTS INTERRUPTS MOVES");
	if (!strcmp(argv[1], "stream"))
		bounds.mode = KTRACER_MODE_STREAM;
	else if (!strcmp(argv[1], "snapshot"))
		/* A snapshot that is overtaken skips eight records, so it needs more. */
		bounds = (struct bounds){ .records = 16, .long_event = 9, .has_snapshots = true };
	else if (strcmp(argv[1], "overwrite") != 0)
		errx(2, "%s: no such model", argv[1]);
	bounds.events = strtoul(argv[2], NULL, 10);
	bounds.interrupts = strtoul(argv[3], NULL, 10);
	bounds.moves = strtoul(argv[4], NULL, 10);

	cpu_explore(&bounds);
	printf("states=%zu levels=%" PRIu64 " losses=%" PRIu64 " wraps=%" PRIu64, search_states(),
	       coverage.deepest, coverage.losses, coverage.wraps);
	printf(" snapshots=%" PRIu64 " overtaken=%" PRIu64 "\n", coverage.snapshots,
	       coverage.overtaken);
	return 0;
}
