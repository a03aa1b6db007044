// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: capture-calls
 *
 * Uses the capture file wrongly in each way, and prints a line for each with what the module said.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ktracer/capture.h>
#include <ktracer/record.h>
#include <ktracer/ring.h>

#define PATH "/sys/kernel/debug/ktracer/capture"
#define LENGTH (2UL * 16 * 1024)

static const struct ktracer_start good = {
	.abi = KTRACER_ABI,
	.mode = KTRACER_MODE_STREAM,
	.buffer_kb = 16,
	.events = (unsigned long)"none",
};

static void report(const char *what, long result)
{
	printf("%s: %s\n", what, result < 0 ? strerrorname_np(errno) : "ok");
}

static int start(int flags, struct ktracer_start *settings)
{
	int fd = open(PATH, flags);

	return ioctl(fd, KTRACER_IOC_START, settings) ? -1 : fd;
}

static void refuse_start(const char *what, struct ktracer_start settings)
{
	report(what, start(O_RDONLY, &settings));
	puts(settings.error);
}

static void try_settings(void)
{
	struct ktracer_start settings;

	settings = good;
	settings.abi++;
	report("another ABI", start(O_RDONLY, &settings));
	settings = good;
	settings.events = 1;
	report("a bad pointer", start(O_RDONLY, &settings));
	settings = good;
	settings.scope = KTRACER_SCOPE_TASKS;
	settings.pid_count = KTRACER_PIDS_MAX + 1;
	refuse_start("too many pids", settings);
	settings.scope = KTRACER_SCOPE_CGROUP;
	settings.cgroup = -1;
	report("no cgroup", start(O_RDONLY, &settings));
}

static void try_cursors(int fd, unsigned int cpus)
{
	static struct ktracer_cursor cursors[8192];
	struct ktracer_cursors request = { .cursors = (unsigned long)cursors, .count = cpus };

	report("cursors", ioctl(fd, KTRACER_IOC_CURSORS, &request));
	cursors[0].tail = KTRACER_RECORD_SIZE;
	report("a tail past the head", ioctl(fd, KTRACER_IOC_CURSORS, &request));
}

static void try_limit(void)
{
	struct ktracer_start settings = good;
	int count = 0;

	while (count < 100 && start(O_RDONLY, &settings) >= 0)
		count++;
	printf("%d more, then: %s\n", count, settings.error);
}

int main(void)
{
	struct ktracer_start settings = good;
	int fd = start(O_RDONLY, &settings), writable = start(O_RDWR, &settings);
	void *ring = mmap(NULL, LENGTH, PROT_READ, MAP_SHARED, fd, 0);

	report("stop before start", ioctl(open(PATH, O_RDONLY), KTRACER_IOC_STOP));
	report("a second start", ioctl(fd, KTRACER_IOC_START, &settings));
	try_settings();
	try_cursors(fd, settings.cpus);
	report("a mapping", ring == MAP_FAILED ? -1 : 0);
	report("making it writable", mprotect(ring, LENGTH, PROT_READ | PROT_WRITE));
	report("a writable mapping",
	       mmap(NULL, LENGTH, PROT_WRITE, MAP_SHARED, writable, 0) == MAP_FAILED ? -1 : 0);
	report("a ring of no CPU",
	       mmap(NULL, LENGTH, PROT_READ, MAP_SHARED, fd, LENGTH << 20) == MAP_FAILED ? -1 : 0);
	try_limit();
	close_range(3, ~0U, 0);
	report("unloading while mapped", syscall(SYS_delete_module, "ktracer", O_NONBLOCK));
	return 0;
}
