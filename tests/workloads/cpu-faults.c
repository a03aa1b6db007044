// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: cpu-faults FAULT [OPERAND]
 *
 * Faults in which a task is kept from CPU 1, while CPU 0 has nothing to do.
 *
 *   hog               "hog" spins under SCHED_FIFO, 300 ms at a time, where "audio" is pinned
 *   hog-then-other    the same, but "janitor" runs briefly between the two
 *   inversion         "high" wants a mutex of "low", which "medium" keeps from running
 *   spinners          "spinner-a" and "spinner-b" share the CPU
 *   sleeper           the timers of "sleeper" interrupt "spinner"
 *   throttled FILE    "batch" joins a cgroup through its cgroup.procs, and spins
 */
#include <fcntl.h>

#include "actor.h"

#define ROUNDS 3
#define ROUND_MS 500
#define HOG_MS 300

static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER;

static void each_round(long offset_ms, void (*act)(void))
{
	int round;

	for (round = 0; round < ROUNDS; round++) {
		sleep_until(200 + round * ROUND_MS + offset_ms);
		act();
	}
}

static noinline void crunch_numbers(void)
{
	spin_ms(HOG_MS);
}

static noinline void mix_audio(void)
{
	while (elapsed_ms() < 200 + ROUNDS * ROUND_MS) {
		sleep_ms(10);
		compute(20000);
	}
}

static noinline void sweep(void)
{
	spin_ms(10);
}

static noinline void update_state(void)
{
	pthread_mutex_lock(&state_lock);
	spin_ms(80);
	pthread_mutex_unlock(&state_lock);
}

static noinline void read_state(void)
{
	pthread_mutex_lock(&state_lock);
	pthread_mutex_unlock(&state_lock);
}

static void hog(void)
{
	each_round(60, crunch_numbers);
}

static void janitor(void)
{
	each_round(HOG_MS, sweep);
}

static void low(void)
{
	each_round(0, update_state);
}

static void high(void)
{
	each_round(30, read_state);
}

static noinline void spin(void)
{
	spin_ms(1000);
}

static noinline void doze(void)
{
	int round;

	for (round = 0; round < 4; round++)
		sleep_ms(200);
}

static void batch(void)
{
	int procs = open(fault_operand, O_WRONLY);

	if (procs < 0 || write(procs, "0", 1) != 1)
		err(1, "%s", fault_operand);
	close(procs);
	spin();
}

#define PINNED(name_, play_, priority_)                                                      \
	{                                                                                    \
		.name = (name_), .play = (play_), .priority = (priority_), .is_pinned = true \
	}

static const struct fault faults[] = {
	{ "hog", NULL, { PINNED("audio", mix_audio, 0), PINNED("hog", hog, 50) } },
	{ "hog-then-other",
	  NULL,
	  { PINNED("audio", mix_audio, 0), PINNED("hog", hog, 50),
	    PINNED("janitor", janitor, 40) } },
	{ "inversion",
	  NULL,
	  { PINNED("low", low, 10), PINNED("medium", hog, 20), PINNED("high", high, 30) } },
	{ "spinners", NULL, { PINNED("spinner-a", spin, 0), PINNED("spinner-b", spin, 0) } },
	{ "sleeper", NULL, { PINNED("sleeper", doze, 0), PINNED("spinner", spin, 0) } },
	{ "throttled",
	  NULL,
	  { { .name = "batch", .play = batch, .is_pinned = true, .is_process = true } } },
	{}
};

int main(int argc, char **argv)
{
	return fault_main(faults, argc, argv);
}
