// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: one-byte-writes BURSTS COUNT
 *
 * Stops its parent, the reader, for each of BURSTS bursts of COUNT one-byte writes, and lets it
 * catch up in between. The writes go to /dev/null, with their serial number in place of an address.
 * They are made on CPU 1, which it leaves before it exits.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "argument.h"
#include "blocked.h"
#include "pin.h"

/* The reader may hold events back for a while, to put them in order. */
static void let_catch_up(int reader)
{
	blocked_await(reader, SYS_ppoll);
	usleep(500000);
	blocked_await(reader, SYS_ppoll);
}

int main(int argc, char **argv)
{
	long bursts = argument(argc, argv, 1), count = argument(argc, argv, 2), serial = 0;
	int fd = open("/dev/null", O_WRONLY), reader = blocked_open(getppid());

	pin(1);
	for (long burst = 0; burst < bursts; burst++) {
		if (burst)
			let_catch_up(reader);
		kill(getppid(), SIGSTOP);
		for (long n = 0; n < count; n++)
			syscall(SYS_write, fd, serial++, 1);
		kill(getppid(), SIGCONT);
	}
	pin(0);
	return 0;
}
