// SPDX-License-Identifier: GPL-2.0-only
#include "read/console.h"
#include "read/options.h"

#define EXIT_TROUBLE 2

int main(int argc, char **argv)
{
	struct options options;
	struct error error;
	int status;

	status = options_parse(&options, argc, argv, &error);
	if (!status)
		status = options.mode->run(&options, &error);
	options_release(&options);
	if (status >= 0)
		return status;
	/* Whoever was reading has seen enough. */
	if (status == -EPIPE)
		return 0;
	console_note("%s", error.text);
	return EXIT_TROUBLE;
}
