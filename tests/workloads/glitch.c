// SPDX-License-Identifier: GPL-2.0-only
/*
 * glitch lock CALLS | starve
 *
 * lock: "client" takes a file's lock CALLS times. Nine tenths of the way, "holder" has it for once,
 * and sleeps. starve: "hog" keeps the CPU from "victim", once. Either lasts GLITCH_MS.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>

#include "actor.h"

#define GLITCH_MS 900

static int asked[2], told[2];

static void open_pipes(void)
{
	if (pipe(asked) || pipe(told))
		err(1, "pipe");
}

static int open_lock(void)
{
	int fd = open("/tmp/glitch.lock", O_RDWR | O_CREAT, 0600);

	if (fd < 0)
		err(1, "open");
	return fd;
}

static noinline void take_lock(int fd)
{
	flock(fd, LOCK_EX);
}

static void play_client(void)
{
	long calls = strtol(fault_operand, NULL, 10);
	int fd = open_lock();

	for (long i = 0; i < calls; i++) {
		if (i == calls / 10 * 9) {
			flock(fd, LOCK_UN);
			send_byte(asked[1]);
			receive_byte(told[0]);
		}
		take_lock(fd);
	}
}

static noinline void dawdle(void)
{
	sleep_ms(GLITCH_MS);
}

static void play_holder(void)
{
	int fd = open_lock();

	receive_byte(asked[0]);
	flock(fd, LOCK_EX);
	send_byte(told[1]);
	dawdle();
	flock(fd, LOCK_UN);
}

static void play_victim(void)
{
	send_byte(asked[1]);
	receive_byte(told[0]);
}

static void play_hog(void)
{
	receive_byte(asked[0]);
	send_byte(told[1]);
	spin_ms(GLITCH_MS);
}

static const struct fault faults[] = {
	{ "lock", open_pipes, { PROCESS("holder", play_holder), PROCESS("client", play_client) } },
	{ "starve",
	  open_pipes,
	  { { "hog", play_hog, 2, true, true }, { "victim", play_victim, 1, true, true } } },
	{}
};

int main(int argc, char **argv)
{
	return fault_main(faults, argc, argv);
}
