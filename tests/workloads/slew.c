// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: slew PPM
 *
 * Makes the system's clock run PPM parts per million fast, as an NTP daemon would. For guests only.
 */
#include <sys/timex.h>

#include "argument.h"

int main(int argc, char **argv)
{
	struct timex change = { .modes = ADJ_FREQUENCY, .freq = argument(argc, argv, 1) * 65536 };

	if (!getenv("KTRACER_KERNEL"))
		errx(2, "not in a test guest");
	if (adjtimex(&change) < 0)
		err(1, "adjtimex");
	return 0;
}
