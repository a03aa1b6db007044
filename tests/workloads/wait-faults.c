// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: wait-faults FAULT [OPERAND]
 *
 * Faults in which a task blocks.
 *
 *   pipe              "producer" fills a pipe, which "consumer" reads every 200 ms
 *   kernel-mutex      "holder" sleeps under a mutex of the fixture module, which "waiter" wants
 *   disk DEVICE       "reader" reads from a slow device, past the page cache
 *   waiters           "holder" sleeps under a mutex, and three waiters then hand it on
 *   idle-server       "server" idles for 500 ms, then keeps "client" waiting for 150
 *   spurious          "ping" and "pong" wake each other, until "setter" gives what they wait for
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "actor.h"

#define ROUNDS 3
#define BLOCK 4096
#define HOLD_FILE "/sys/module/ktracer_fixture/parameters/hold"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static char block[BLOCK] __attribute__((aligned(BLOCK)));
static bool is_ready;
static int ends[2];

static void make_pipe(void)
{
	if (pipe(ends) || fcntl(ends[1], F_SETPIPE_SZ, BLOCK) < 0)
		err(1, "pipe");
}

static noinline void write_log(void)
{
	int count;

	for (count = 0; count < 7; count++)
		if (write(ends[1], block, BLOCK) != BLOCK)
			err(1, "write");
}

static noinline void ship_block(void)
{
	sleep_ms(200);
}

static noinline void consume(void)
{
	int count;

	for (count = 0; count < 7; count++) {
		if (read(ends[0], block, BLOCK) != BLOCK)
			err(1, "read");
		ship_block();
	}
}

static noinline void hold_in_kernel(const char *ms)
{
	int file = open(HOLD_FILE, O_WRONLY);

	if (file < 0 || write(file, ms, strlen(ms)) < 0)
		err(1, HOLD_FILE);
	close(file);
}

static void each_round(long offset_ms, void (*act)(void))
{
	int round;

	for (round = 0; round < ROUNDS; round++) {
		sleep_until(100 + round * 450 + offset_ms);
		act();
	}
}

static noinline void reset_device(void)
{
	hold_in_kernel("350");
}

static noinline void query_device(void)
{
	hold_in_kernel("0");
}

static void kernel_holder(void)
{
	each_round(0, reset_device);
}

static void kernel_waiter(void)
{
	each_round(60, query_device);
}

static noinline void load_records(void)
{
	int count, disk = open(fault_operand, O_RDONLY | O_DIRECT);

	if (disk < 0)
		err(1, "%s", fault_operand);
	for (count = 0; count < 8; count++)
		if (read(disk, block, BLOCK) != BLOCK)
			err(1, "%s", fault_operand);
	close(disk);
}

static noinline void rebuild_table(void)
{
	pthread_mutex_lock(&lock);
	sleep_ms(350);
	pthread_mutex_unlock(&lock);
}

static noinline void look_up(void)
{
	pthread_mutex_lock(&lock);
	spin_ms(5);
	pthread_mutex_unlock(&lock);
}

static void holder(void)
{
	each_round(0, rebuild_table);
}

static void waiter(void)
{
	each_round(60, look_up);
}

static void make_sockets(void)
{
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		err(1, "socketpair");
}

static noinline void slow_query(void)
{
	sleep_ms(150);
}

static noinline void serve(void)
{
	int round;

	for (round = 0; round < ROUNDS && receive_byte(ends[0]); round++) {
		slow_query();
		send_byte(ends[0]);
	}
}

static noinline void call_server(void)
{
	send_byte(ends[1]);
	if (!receive_byte(ends[1]))
		errx(1, "the server has gone");
}

static void client(void)
{
	int round;

	for (round = 0; round < ROUNDS; round++) {
		sleep_ms(500);
		call_server();
	}
}

static noinline void await_ready(void)
{
	pthread_mutex_lock(&lock);
	while (!is_ready) {
		spin_ms(5);
		pthread_cond_signal(&changed);
		pthread_cond_wait(&changed, &lock);
	}
	pthread_mutex_unlock(&lock);
}

static noinline void set_ready(void)
{
	sleep_ms(800);
	pthread_mutex_lock(&lock);
	is_ready = true;
	pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&lock);
}

static const struct fault faults[] = {
	{ "pipe", make_pipe, { PROCESS("consumer", consume), THREAD("producer", write_log) } },
	{ "kernel-mutex",
	  NULL,
	  { PROCESS("holder", kernel_holder), THREAD("waiter", kernel_waiter) } },
	{ "disk", NULL, { THREAD("reader", load_records) } },
	{ "waiters",
	  NULL,
	  { THREAD("holder", holder), THREAD("waiter-1", waiter), THREAD("waiter-2", waiter),
	    THREAD("waiter-3", waiter) } },
	{ "idle-server", make_sockets, { PROCESS("server", serve), THREAD("client", client) } },
	{ "spurious",
	  NULL,
	  { THREAD("ping", await_ready), THREAD("pong", await_ready),
	    THREAD("setter", set_ready) } },
	{}
};

int main(int argc, char **argv)
{
	return fault_main(faults, argc, argv);
}
