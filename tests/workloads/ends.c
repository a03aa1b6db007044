// SPDX-License-Identifier: GPL-2.0-only
/* Usage: ends MODE. Each mode has functions that end unusually, and prints what they gave. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef __clang__
#define probed __attribute__((noinline, used))
#else
#define probed __attribute__((noipa))
#endif

static ucontext_t contexts[2];
static jmp_buf escape;
static volatile int steps;

static probed int ends_switch_to(int other)
{
	swapcontext(&contexts[!other], &contexts[other]);
	return other;
}

static void walk(void)
{
	for (;;) {
		steps++;
		ends_switch_to(0);
	}
}

static int run_coroutine(void)
{
	static char stack[1 << 16];

	getcontext(&contexts[1]);
	contexts[1].uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	makecontext(&contexts[1], walk, 0);
	for (int i = 0; i < 3; i++)
		ends_switch_to(1);
	return steps;
}

static probed int triple(int number)
{
	return 3 * number;
}

static probed int ends_in_tail_call(int number)
{
	return triple(number + 1);
}

static probed long ends_in_library(const char *digits)
{
	return strtol(digits, NULL, 10);
}

static probed int ends_in_table(int number)
{
	switch (number) {
	case 0:
		return steps + 10;
	case 1:
		return steps * 3 + 21;
	case 2:
		return steps ^ 32;
	case 3:
		return 43 - steps;
	case 4:
		return steps | 54;
	default:
		return -2;
	}
}

static probed int ends_unless_left(int leaves)
{
	if (leaves)
		longjmp(escape, 1);
	return 7;
}

static int run_tail_calls(void)
{
	long (*volatile unseen)(const char *digits) = ends_in_library;
	int sum = triple(100);

	sum += ends_in_tail_call(4);
	sum += (int)ends_in_library("60");
	sum += (int)unseen("7");
	sum += ends_in_table(2);
	return sum + ends_in_table(9);
}

static int run_longjmp(void)
{
	if (!setjmp(escape))
		return ends_unless_left(1) + 1;
	return ends_unless_left(0) + 1;
}

/* Prints the first byte of a function's code, once the standard input has ended. */
static int run_peek(void)
{
	while (getchar() != EOF)
		;
	return *(const volatile unsigned char *)ends_in_table;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*run)(void);
	} modes[] = {
		{ "coroutine", run_coroutine },
		{ "tail", run_tail_calls },
		{ "longjmp", run_longjmp },
		{ "peek", run_peek },
	};

	for (size_t i = 0; argc == 2 && i < sizeof(modes) / sizeof(*modes); i++)
		if (!strcmp(argv[1], modes[i].name))
			return printf("%d\n", modes[i].run()) < 0;
	return 2;
}
