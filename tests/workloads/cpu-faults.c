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
static int first_cue[2], second_cue[2];

static void make_cues(void)
{
	cue_init(first_cue);
	cue_init(second_cue);
}

/* A thread that has to move there first would have a wait of another kind. */
static void start_on_cpu1(void)
{
	pin(1);
}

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
	cue_give(first_cue);
	cue_give(second_cue);
	spin_ms(20);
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

static void crunch_and_call_janitor(void)
{
	crunch_numbers();
	cue_give(first_cue);
}

static void untidy_hog(void)
{
	each_round(60, crunch_and_call_janitor);
}

static void janitor(void)
{
	cue_follow(first_cue, ROUNDS, sweep);
}

static void low(void)
{
	each_round(0, update_state);
}

static void medium(void)
{
	cue_follow(second_cue, ROUNDS, crunch_numbers);
}

static void high(void)
{
	cue_follow(first_cue, ROUNDS, read_state);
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

static const struct fault faults[] = {
	{ "hog", NULL, { PINNED("audio", mix_audio, 0), PINNED("hog", hog, 50) } },
	{ "hog-then-other",
	  make_cues,
	  { PINNED("audio", mix_audio, 0), PINNED("hog", untidy_hog, 50),
	    PINNED("janitor", janitor, 40) } },
	{ "inversion",
	  make_cues,
	  { PINNED("low", low, 10), PINNED("medium", medium, 20), PINNED("high", high, 30) } },
	{ "spinners",
	  start_on_cpu1,
	  { PINNED("spinner-a", spin, 0), PINNED("spinner-b", spin, 0) } },
	{ "sleeper", NULL, { PINNED("sleeper", doze, 0), PINNED("spinner", spin, 0) } },
	{ "throttled", NULL, { PINNED_PROCESS("batch", batch, 0) } },
	{}
};

int main(int argc, char **argv)
{
	return fault_main(faults, argc, argv);
}
