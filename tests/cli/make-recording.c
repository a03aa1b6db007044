// SPDX-License-Identifier: GPL-2.0-only
/* Usage: make-recording FOLDER [MORE-FORMATS] <SCRIPT */
#include <err.h>

#include "../unit/support/recording.h"

int main(int argc, char **argv)
{
	if (argc < 2 || argc > 3)
		errx(2, "usage: make-recording FOLDER [MORE-FORMATS] <SCRIPT");
	recording_write(argv[1], stdin, argv[2] ?: "");
	return 0;
}
