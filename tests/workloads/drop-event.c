// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: drop-event TYPE N <RING >RING
 *
 * Copies the snapshot of a ring without its Nth event of a TYPE that takes one record. With N
 * negative, the ring's count of events is left as it was.
 */
#include <stdio.h>

#include <ktracer/record.h>
#include <ktracer/ring.h>

#include "argument.h"

int main(int argc, char **argv)
{
	long type = argument(argc, argv, 1), nth = argument(argc, argv, 2), left = labs(nth);
	struct ktracer_snapshot snapshot;
	union ktracer_record record;

	if (fread(&snapshot, sizeof(snapshot), 1, stdin) != 1)
		errx(1, "no snapshot");
	snapshot.size -= sizeof(record);
	snapshot.written -= nth > 0;
	fwrite(&snapshot, sizeof(snapshot), 1, stdout);
	while (fread(&record, sizeof(record), 1, stdin) == 1)
		if (record.header.type != type || --left)
			fwrite(&record, sizeof(record), 1, stdout);
	if (left > 0)
		errx(1, "too few events of type %ld", type);
	return fclose(stdout) ? 1 : 0;
}
