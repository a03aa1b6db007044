// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: fail-each STRIDE start LIST | set LIST | read FILE | load MODULE
 *
 * Does one thing to ktracer again and again, making the kernel fail its first allocation, then the
 * one STRIDE later, and so on until one is left whole. Each attempt must either do all of it, or
 * give a reason and change nothing. Prints how many were refused.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "argument.h"
#include "capture-file.h"

static int fail_nth, capture = -1;
static long nth;

static void arm(void)
{
	dprintf(fail_nth, "%ld", nth);
}

/* Returns whether the fault was reached. */
static bool disarm(void)
{
	int saved = errno;
	char left[16] = "";

	if (pread(fail_nth, left, sizeof(left) - 1, 0) < 0 || write(fail_nth, "0", 1) < 0)
		err(2, "fail-nth");
	errno = saved;
	return left[0] == '0';
}

static long count_lines(const char *path)
{
	FILE *file = fopen(path, "r");
	long lines = 0;
	int c;

	if (!file)
		err(2, "%s", path);
	while ((c = getc(file)) != EOF)
		lines += c == '\n';
	fclose(file);
	return lines;
}

static long count_hooks(void)
{
	return count_lines("/sys/kernel/debug/kprobes/list") +
	       count_lines("/sys/kernel/tracing/enabled_functions");
}

static bool send_list(unsigned long request, const char *list)
{
	struct ktracer_start start = capture_settings(list, request == KTRACER_IOC_SET ? 0 : 16);

	if (capture < 0)
		capture = capture_open();
	arm();
	if (!ioctl(capture, request, &start))
		return true;
	if (!start.error[0])
		errx(1, "allocation %ld: refused without a reason", nth);
	return false;
}

static bool start(const char *list)
{
	return send_list(KTRACER_IOC_START, list);
}

static void undo_start(void)
{
	close(capture);
	capture = -1;
}

static bool set(const char *list)
{
	return send_list(KTRACER_IOC_SET, list);
}

static void undo_set(void)
{
	struct ktracer_start none = capture_settings("none", 0);

	if (ioctl(capture, KTRACER_IOC_SET, &none))
		errx(1, "none: %s", none.error);
}

static bool read_file(const char *path)
{
	arm();
	capture = open(path, O_RDONLY);
	return capture >= 0;
}

static bool load(const char *path)
{
	static int module;

	module = module ?: open(path, O_RDONLY);
	arm();
	return !syscall(SYS_finit_module, module, "events=sched buffer_kb=16", 0);
}

static void undo_load(void)
{
	if (syscall(SYS_delete_module, "ktracer", O_NONBLOCK))
		err(1, "allocation %ld: cannot unload", nth);
}

static const struct action {
	const char *name;
	bool (*try)(const char *operand);
	void (*undo)(void);
} actions[] = {
	{ "start", start, undo_start },
	{ "set", set, undo_set },
	{ "read", read_file, undo_start },
	{ "load", load, undo_load },
	{},
};

int main(int argc, char **argv)
{
	long stride = argument(argc, argv, 1), refused = 0, before = count_hooks(), whole, hooks;
	const struct action *action = actions;
	bool done, reached = true;

	while (argc == 4 && action->name && strcmp(action->name, argv[2]) != 0)
		action++;
	if (argc != 4 || !action->name || stride < 1)
		errx(2, "see the usage in the source");
	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	if (fail_nth < 0)
		err(2, "fail-nth");
	if (!action->try(argv[3]))
		err(1, "refused without a fault");
	whole = count_hooks();
	action->undo();

	for (nth = 1; reached; nth += stride) {
		done = action->try(argv[3]);
		reached = disarm();
		if (!done && !reached)
			err(1, "allocation %ld: refused without a fault", nth);
		hooks = count_hooks();
		if (hooks != (done ? whole : before))
			errx(1, "allocation %ld: %s, with %ld hooks; none is %ld and all is %ld",
			     nth, done ? "done" : "refused", hooks, before, whole);
		if (done)
			action->undo();
		refused += !done;
		/* A silent guest is taken to have hung. */
		if (nth / stride % 100 == 99)
			dprintf(STDOUT_FILENO, ".");
	}
	printf("%ld of %ld refused\n", refused, nth / stride - 1);
	return !refused || count_hooks() != before;
}
