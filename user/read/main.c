// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"
#include "read/options.h"
#include "source/source.h"

static int read_file(const struct options *options, struct error *error)
{
	struct source *source;
	int status = source_open(&source, options->file, error);

	if (status)
		return status;
	status = options->mode->read(source, options, error);
	source_close(source);
	return status;
}

int main(int argc, char **argv)
{
	struct options options;
	struct error error;
	int status;

	console_start("ktrace-read");
	status = options_parse(&options, argc, argv, &error);
	if (!status)
		status = (options.mode->run ?: read_file)(&options, &error);
	options_release(&options);
	return console_exit_status(status, &error);
}
