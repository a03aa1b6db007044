// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: chain-faults FAULT [OPERAND]
 *
 * Faults whose cause is some way from the task that suffers.
 *
 *   file-lock FILE    "writer" wants the flock of "backup", which waits for its child "compress"
 *   tcp               "browser" calls "proxy" over loopback, which calls "database", which sleeps
 *   barrier           three "solver" threads meet "straggler", which has much more to compute
 *
 * In the first two, priorities on one CPU make each wait begin before the one that causes it, and
 * end after it. Otherwise a late start could leave the inner wait as the better example.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>

#include "actor.h"

#define ROUNDS 3

static pthread_barrier_t step_end;
static int front[2], back[2], locked[2];

static int lock_file(void)
{
	int file = open(fault_operand, O_RDWR | O_CREAT, 0600);

	if (file < 0 || flock(file, LOCK_EX))
		err(1, "%s", fault_operand);
	return file;
}

static noinline void deflate_pages(void)
{
	spin_ms(350);
}

static noinline void back_up(void)
{
	static const struct actor compress = { .name = "compress", .play = deflate_pages };
	int round, file;

	for (round = 0; round < ROUNDS; round++) {
		sleep_until(100 + round * 500);
		file = lock_file();
		cue_give(locked);
		actor_fork(&compress);
		wait(NULL);
		close(file);
	}
}

static noinline void commit_rows(void)
{
	close(lock_file());
}

static void writer(void)
{
	cue_follow(locked, ROUNDS, commit_rows);
}

static void make_cue(void)
{
	cue_init(locked);
}

static void connect_pair(int ends[2])
{
	struct sockaddr_in address = { .sin_family = AF_INET };
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);

	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	ends[0] = socket(AF_INET, SOCK_STREAM, 0);
	if (listener < 0 || ends[0] < 0 || bind(listener, &address, size) || listen(listener, 1) ||
	    getsockname(listener, &address, &size) || connect(ends[0], &address, size))
		err(1, "loopback");
	ends[1] = accept(listener, NULL, NULL);
	if (ends[1] < 0)
		err(1, "accept");
	close(listener);
}

static void connect_tiers(void)
{
	connect_pair(front);
	connect_pair(back);
}

static noinline void call(int server)
{
	struct pollfd reply = { .fd = server, .events = POLLIN };

	send_byte(server);
	if (poll(&reply, 1, 30000) != 1 || !receive_byte(server))
		errx(1, "no reply");
}

#define CALLS 30

static noinline void browse(void)
{
	int count;

	for (count = 0; count < CALLS; count++) {
		sleep_ms(15);
		call(front[0]);
	}
}

static noinline void forward(void)
{
	int count;

	for (count = 0; count < CALLS && receive_byte(front[1]); count++) {
		call(back[0]);
		send_byte(front[1]);
	}
}

static noinline void retry_later(void)
{
	sleep_ms(300);
}

static noinline void run_queries(void)
{
	int count;

	for (count = 0; count < CALLS && receive_byte(back[1]); count++) {
		if (count % 10 == 5)
			retry_later();
		send_byte(back[1]);
	}
}

static void make_barrier(void)
{
	pthread_barrier_init(&step_end, NULL, 4);
}

static noinline void solve(long step_ms)
{
	int round;

	for (round = 0; round < ROUNDS; round++) {
		spin_ms(step_ms);
		pthread_barrier_wait(&step_end);
	}
}

static noinline void solve_sparse(void)
{
	solve(5);
}

static noinline void solve_dense(void)
{
	solve(400);
}

static const struct fault faults[] = {
	{ "file-lock",
	  make_cue,
	  { PINNED_PROCESS("backup", back_up, 0), PINNED("writer", writer, 10) } },
	{ "tcp",
	  connect_tiers,
	  { PINNED_PROCESS("database", run_queries, 10), PINNED_PROCESS("proxy", forward, 20),
	    PINNED("browser", browse, 30) } },
	{ "barrier",
	  make_barrier,
	  { THREAD("solver", solve_sparse), THREAD("solver", solve_sparse),
	    THREAD("solver", solve_sparse), THREAD("straggler", solve_dense) } },
	{}
};

int main(int argc, char **argv)
{
	return fault_main(faults, argc, argv);
}
