// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: service [--spans] [--fixed]
 *
 * The tutorial's service. Four workers share a pool under one mutex. One request in 50 refreshes an
 * address, and holds the mutex while it waits for a resolver process that takes 200 ms.
 *
 * --spans marks each request as a span. With --fixed, requests use the old address until the
 * resolver's answer is there.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>

#include "actor.h"

#define REQUESTS_PER_WORKER 75
#define REFRESH_PERIOD 50
#define MARK_FILE "/sys/kernel/debug/ktracer/mark"

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static int pool_uses, resolver_socket, mark_file = -1;
static char begin_mark[32], end_mark[32];
static bool is_fixed;

static noinline void upstream_lookup(void)
{
	sleep_ms(200);
}

static noinline void answer_queries(int client)
{
	while (receive_byte(client)) {
		upstream_lookup();
		if (send(client, "", 1, MSG_NOSIGNAL) != 1)
			break;
	}
}

static noinline void resolve_name(void)
{
	char answer;

	send_byte(resolver_socket);
	if (is_fixed)
		recv(resolver_socket, &answer, 1, MSG_DONTWAIT);
	else if (!receive_byte(resolver_socket))
		errx(1, "the resolver has gone");
}

static noinline void pool_acquire(void)
{
	pthread_mutex_lock(&pool_lock);
	if (++pool_uses % REFRESH_PERIOD == REFRESH_PERIOD / 2)
		resolve_name();
	pthread_mutex_unlock(&pool_lock);
}

static noinline void render_reply(void)
{
	compute(150000);
}

static void mark(const char *text)
{
	if (mark_file >= 0 && write(mark_file, text, strlen(text)) < 0)
		err(1, MARK_FILE);
}

static noinline void handle_request(void)
{
	mark(begin_mark);
	pool_acquire();
	render_reply();
	mark(end_mark);
}

static noinline void next_request(void)
{
	sleep_ms(8);
}

static noinline void serve(void)
{
	int request;

	for (request = 0; request < REQUESTS_PER_WORKER; request++) {
		next_request();
		handle_request();
	}
}

static pid_t start_resolver(void)
{
	int ends[2];
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		err(1, "socketpair");
	child = fork();
	if (child < 0)
		err(1, "fork");
	if (!child) {
		prctl(PR_SET_NAME, "resolver");
		close(ends[0]);
		answer_queries(ends[1]);
		_exit(0);
	}
	close(ends[1]);
	resolver_socket = ends[0];
	return child;
}

static void open_marks(void)
{
	mark_file = open(MARK_FILE, O_WRONLY);
	if (mark_file < 0)
		err(1, MARK_FILE);
	snprintf(begin_mark, sizeof(begin_mark), "B|%d|request", getpid());
	snprintf(end_mark, sizeof(end_mark), "E|%d", getpid());
}

int main(int argc, char **argv)
{
	static struct actor workers[] = {
		{ .name = "worker-0", .play = serve },
		{ .name = "worker-1", .play = serve },
		{ .name = "worker-2", .play = serve },
		{ .name = "worker-3", .play = serve },
	};
	pthread_t threads[4];
	pid_t resolver;
	int index;

	for (index = 1; index < argc; index++) {
		if (!strcmp(argv[index], "--spans"))
			open_marks();
		else if (!strcmp(argv[index], "--fixed"))
			is_fixed = true;
		else
			errx(2, "usage: service [--spans] [--fixed]");
	}
	resolver = start_resolver();
	for (index = 0; index < 4; index++)
		if (pthread_create(&threads[index], NULL, actor_main, &workers[index]))
			errx(1, "cannot start a worker");
	for (index = 0; index < 4; index++)
		pthread_join(threads[index], NULL);
	close(resolver_socket);
	return waitpid(resolver, NULL, 0) != resolver;
}
