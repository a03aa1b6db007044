// SPDX-License-Identifier: GPL-2.0-only
/* Has known stacks: stacked read|stay|spin|clock|deep|signal|loop|swap|flood [LIBRARY]... */
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "blocked.h"

#define FRAME __attribute__((noinline, used))
#define WAIT_US 100000

/* As a C++ and a Rust compiler would name them. */
static void cpp_method(int fd) __asm__("_ZN4pool6Worker4takeEi");
static void rust_function(int fd) __asm__("_ZN5crate4pull17h0123456789abcdefE");

static FRAME void block_in_read(int fd)
{
	char byte;

	if (read(fd, &byte, 1) != 1)
		err(1, "read");
}

static FRAME void cpp_method(int fd)
{
	block_in_read(fd);
}

static FRAME void rust_function(int fd)
{
	cpp_method(fd);
}

static FRAME void nap(__attribute__((unused)) int number)
{
	usleep(WAIT_US);
}

static FRAME void read_from_child(void)
{
	int ends[2], self = blocked_open(0);

	if (pipe(ends))
		err(1, "pipe");
	if (!fork()) {
		blocked_await(self, SYS_read);
		nap(0);
		_exit(write(ends[1], "", 1) != 1);
	}
	rust_function(ends[0]);
}

static FRAME void spin(unsigned int rounds)
{
	for (unsigned int i = 0; i < rounds; i++)
		__asm__ volatile("");
}

static FRAME void spin_100_ms(void)
{
	clock_t start = clock();

	while (clock() - start < CLOCKS_PER_SEC / 10)
		spin(100000);
}

static FRAME void read_clock(void)
{
	struct timespec time;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
}

static FRAME void descend(unsigned int levels)
{
	char room[1024];

	__asm__ volatile("" : : "r"(room) : "memory");
	if (levels)
		descend(levels - 1);
	else
		nap(0);
}

static FRAME void *nap_forever(void *argument)
{
	while (getppid())
		nap(0);
	return argument;
}

static FRAME void run_plugins(char **paths)
{
	for (; *paths; paths++) {
		void *library = dlopen(*paths, RTLD_NOW);
		int (*run)(void) = library ? dlsym(library, "plugin_run") : NULL;

		if (!run)
			errx(1, "%s", dlerror());
		printf("%p\n", run);
		run();
		dlclose(library);
	}
}

/* While the reader is stopped, swaps the libraries after more mappings than perf has room for. */
static FRAME void flood(char **paths)
{
	void *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	run_plugins((char *[]){ paths[0], NULL });
	kill(getppid(), SIGSTOP);
	for (int i = 0; i < 7000; i++)
		mprotect(page, 1, i % 2 ? PROT_EXEC : PROT_EXEC | PROT_READ);
	run_plugins(paths + 1);
	kill(getppid(), SIGCONT);
}

FRAME int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	pthread_t thread;

	if (!strcmp(mode, "read")) {
		read_from_child();
	} else if (!strcmp(mode, "stay")) {
		read_from_child();
		getchar();
	} else if (!strcmp(mode, "spin")) {
		spin_100_ms();
	} else if (!strcmp(mode, "clock")) {
		read_clock();
	} else if (!strcmp(mode, "deep")) {
		descend(40);
	} else if (!strcmp(mode, "signal")) {
		sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = nap }, NULL);
		raise(SIGUSR1);
	} else if (!strcmp(mode, "loop")) {
		pthread_create(&thread, NULL, nap_forever, NULL);
		pause();
	} else if (!strcmp(mode, "swap")) {
		run_plugins(argv + 2);
	} else if (!strcmp(mode, "flood") && argc == 4) {
		flood(argv + 2);
	} else {
		errx(2, "no such mode");
	}
	return 0;
}
