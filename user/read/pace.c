// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <time.h>

#include "base/monotonic.h"
#include "base/units.h"
#include "read/pace.h"

/* No eye sees a shorter wait, and a write and a sleep for each event could not keep up. */
#define SHORTEST_WAIT NSEC_PER_MSEC

/**
 * pace_delay() - work out how long to wait before showing an event
 * @pace: the pace
 * @time: when the event happened, in ns
 * @now: the real time, in ns
 *
 * Each event is due at a time reckoned from the first, so that late wake-ups do not add up.
 *
 * Return: the wait in ns; 0 if the event is due, or nearly.
 */
uint64_t pace_delay(struct pace *pace, uint64_t time, uint64_t now)
{
	double delay;

	if (!pace->has_started) {
		pace->has_started = true;
		pace->first = time;
		pace->start = now;
	}
	if (time <= pace->first)
		return 0;
	delay = (double)(time - pace->first) / pace->speed - (double)(now - pace->start);
	if (delay < SHORTEST_WAIT)
		return 0;
	return delay < (double)INT64_MAX ? (uint64_t)delay : INT64_MAX;
}

/**
 * pace_wait() - wait until an event is due, with all before it on the screen
 * @pace: the pace
 * @time: when the event happened, in ns
 * @out: the output; if its reader leaves, the wait ends and it fails with -EPIPE
 */
void pace_wait(struct pace *pace, uint64_t time, struct output *out)
{
	struct pollfd reader = { .fd = out->fd };
	uint64_t delay;

	while (!out->error && (delay = pace_delay(pace, time, monotonic_now()))) {
		struct timespec wait = { delay / NSEC_PER_SEC, delay % NSEC_PER_SEC };

		if (out->used)
			output_flush(out);
		else if (ppoll(&reader, 1, &wait, NULL) > 0)
			out->error = reader.revents & POLLNVAL ? -EBADF : -EPIPE;
	}
}
