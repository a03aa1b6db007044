// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: relay LAPS
 *
 * Passes a byte LAPS times around a ring of pipes, with two threads on each CPU.
 */
#include <pthread.h>
#include <unistd.h>

#include "argument.h"
#include "pin.h"

#define MAX_RUNNERS 16

static struct runner {
	pthread_t thread;
	int pipe[2];
} runners[MAX_RUNNERS];

static long count, laps;

static void *run(void *data)
{
	struct runner *self = data, *next = &runners[(self - runners + 1) % count];
	char baton;

	pin((self - runners) / 2);
	for (long lap = 0; lap < laps; lap++)
		if (read(self->pipe[0], &baton, 1) != 1 || write(next->pipe[1], &baton, 1) != 1)
			err(1, "pipe");
	return NULL;
}

int main(int argc, char **argv)
{
	laps = argument(argc, argv, 1);
	count = 2 * sysconf(_SC_NPROCESSORS_ONLN);
	if (count > MAX_RUNNERS)
		count = MAX_RUNNERS;

	for (int index = 0; index < count; index++)
		if (pipe(runners[index].pipe))
			err(1, "pipe");
	for (int index = 0; index < count; index++)
		if (pthread_create(&runners[index].thread, NULL, run, &runners[index]))
			errx(1, "cannot start a thread");
	if (write(runners[0].pipe[1], "", 1) != 1)
		err(1, "pipe");
	for (int index = 0; index < count; index++)
		pthread_join(runners[index].thread, NULL);
	return 0;
}
