// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/monotonic.h"
#include "base/units.h"
#include "capture/events/pmu.h"
#include "capture/proc.h"
#include "capture/stacks/watch.h"

#define RING_SIZE (512UL << 10)
#define RECORD_MAX (PATH_MAX + 256)

struct watched_cpu {
	int fd; /* The perf event. */
	struct perf_event_mmap_page
		*page; /* The ring follows it. NULL if the CPU is not watched. */
	uint64_t latest; /* The time of the last record that was taken. */
};

/* The records of <linux/perf_event.h>. Each ends with its time. */
union record {
	struct perf_event_header header;
	struct {
		struct perf_event_header header;
		int32_t pid, tid;
		uint64_t start, size, offset;
		uint32_t major, minor;
		uint64_t inode, generation;
		uint32_t protection, flags;
		char path[PATH_MAX];
	} map;
	struct {
		struct perf_event_header header;
		int32_t pid, tid;
	} comm;
	struct {
		struct perf_event_header header;
		int32_t pid, parent_pid, tid, parent_tid;
	} fork;
	char bytes[RECORD_MAX];
};

static int open_cpu(struct watch *watch, size_t cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.watermark = 1,
		.wakeup_watermark = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC), err;
	struct epoll_event readable = { .events = EPOLLIN };
	void *page;

	if (fd < 0)
		return errno == ENODEV ? 0 : -errno;
	page = mmap(NULL, getpagesize() + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED) {
		err = -errno;
		close(fd);
		return err;
	}
	watch->cpus[cpu] = (struct watched_cpu){ fd, page, monotonic_now() };
	return epoll_ctl(watch->fd, EPOLL_CTL_ADD, fd, &readable) ? -errno : 0;
}

static int open_cpus(struct watch *watch)
{
	size_t count = sysconf(_SC_NPROCESSORS_CONF);
	int err = 0;

	watch->fd = epoll_create1(EPOLL_CLOEXEC);
	if (watch->fd < 0)
		return -errno;
	watch->cpus = calloc(count, sizeof(*watch->cpus));
	if (!watch->cpus) {
		close(watch->fd);
		return -ENOMEM;
	}
	watch->cpu_count = count;
	watch->opened = monotonic_now();
	for (size_t cpu = 0; !err && cpu < count; cpu++)
		err = open_cpu(watch, cpu);
	return err;
}

/*
 * Learns the present mappings, of the process @only unless that is 0, and starts to follow their
 * changes. After a failure, the watch is closed and knows of no mapping.
 */
int watch_open(struct watch *watch, int32_t only, struct error *error)
{
	int err;

	if (proc_is_in_pid_namespace())
		return error_set(error, -EXDEV, "this is not the initial pid namespace; %s",
				 "record from outside the container");
	proc_raise_file_limit();
	err = open_cpus(watch);
	if (err) {
		watch_stop(watch);
		return error_set(error, err, "cannot follow mappings: %m%s",
				 pmu_has_perf() ? "" : "; the kernel needs CONFIG_PERF_EVENTS");
	}
	/* From time 0, for the children of a process that forks before it is listed. */
	if (only)
		mappings_scan(&watch->mappings, only, 0);
	else
		mappings_scan_all(&watch->mappings, 0);
	return 0;
}

static void take_record(struct mappings *mappings, const union record *record, uint64_t time)
{
	struct change change = { .time = time, .kind = CHANGE_RESET };

	if (record->header.type == PERF_RECORD_MMAP2) {
		const struct region region = {
			.pid = record->map.pid,
			.start = record->map.start,
			.end = record->map.start + record->map.size,
			.offset = record->map.offset,
			.device = makedev(record->map.major, record->map.minor),
			.inode = record->map.inode,
			.path = record->map.path,
			.mapped = time,
		};

		mappings_add_region(mappings, &region, time);
	} else if (record->header.type == PERF_RECORD_FORK) {
		bool is_thread = record->fork.tid != record->fork.pid;

		change.kind = is_thread ? CHANGE_THREAD : CHANGE_FORK;
		change.other = is_thread ? record->fork.pid : record->fork.parent_pid;
		mappings_add(mappings, record->fork.tid, &change);
	} else if (record->header.type == PERF_RECORD_COMM &&
		   record->header.misc & PERF_RECORD_MISC_COMM_EXEC) {
		mappings_add(mappings, record->comm.pid, &change);
	}
}

static void copy_out(const struct watched_cpu *cpu, uint64_t position, void *to, size_t size)
{
	const char *ring = (const char *)cpu->page + cpu->page->data_offset;
	size_t at = position % RING_SIZE, first = MIN(size, RING_SIZE - at);

	memcpy(to, ring + at, first);
	memcpy((char *)to + first, ring, size - first);
}

/* Returns whether there were any records. */
static bool drain_cpu(struct mappings *mappings, struct watched_cpu *cpu)
{
	uint64_t head = __atomic_load_n(&cpu->page->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = cpu->page->data_tail;
	union record record;

	if (head == tail)
		return false;
	for (uint64_t at = tail; at < head; at += record.header.size) {
		copy_out(cpu, at, &record.header, sizeof(record.header));
		if (record.header.size < sizeof(record.header) + sizeof(cpu->latest) ||
		    record.header.size > sizeof(record))
			break;
		copy_out(cpu, at, &record, record.header.size);
		memcpy(&cpu->latest, record.bytes + record.header.size - sizeof(cpu->latest),
		       sizeof(cpu->latest));
		take_record(mappings, &record, cpu->latest);
	}
	__atomic_store_n(&cpu->page->data_tail, head, __ATOMIC_SEQ_CST);
	return true;
}

static void close_cpu(struct watched_cpu *cpu)
{
	if (!cpu->page)
		return;
	munmap(cpu->page, getpagesize() + RING_SIZE);
	close(cpu->fd);
	cpu->page = NULL;
}

/*
 * The kernel turns a CPU's perf events off for good when it goes offline, as all but one do for a
 * suspend. This one came back at @since, so changes made on it since then were missed.
 */
void watch_renew(struct watch *watch, size_t cpu, uint64_t since)
{
	if (cpu >= watch->cpu_count)
		return;
	if (watch->cpus[cpu].page)
		drain_cpu(&watch->mappings, &watch->cpus[cpu]);
	close_cpu(&watch->cpus[cpu]);
	if (open_cpu(watch, cpu))
		mappings_add_gap(&watch->mappings, since, UINT64_MAX);
	if (!watch->blind_since || since < watch->blind_since)
		watch->blind_since = since;
}

/* Takes on the CPUs that came online before there was an instance to tell of them. */
void watch_adopt(struct watch *watch)
{
	for (size_t cpu = 0; cpu < watch->cpu_count; cpu++)
		if (!watch->cpus[cpu].page && !open_cpu(watch, cpu) && watch->cpus[cpu].page)
			watch->blind_since = watch->opened;
}

/* Takes in all that has happened so far. Returns whether anything has. */
bool watch_drain(struct watch *watch)
{
	size_t gaps = watch->mappings.gap_count;
	bool has_news = false;
	uint64_t now;

	for (struct watched_cpu *cpu = watch->cpus; cpu < watch->cpus + watch->cpu_count; cpu++) {
		uint64_t tail = cpu->page ? cpu->page->data_tail : 0, since = cpu->latest;

		if (!cpu->page || !drain_cpu(&watch->mappings, cpu))
			continue;
		has_news = true;
		/* Perf tells of a loss only with the next record, so a full ring counts as one. */
		if (__atomic_load_n(&cpu->page->data_head, __ATOMIC_SEQ_CST) - tail >
		    RING_SIZE - RECORD_MAX)
			mappings_add_gap(&watch->mappings, since, monotonic_now());
	}
	/* With the gap's end as the scan's time, a program that ran on keeps its mappings. */
	now = monotonic_now();
	if (watch->blind_since)
		mappings_add_gap(&watch->mappings, watch->blind_since, now);
	watch->blind_since = 0;
	if (watch->mappings.gap_count != gaps)
		mappings_scan_all(&watch->mappings, now);
	return has_news;
}

/* Takes in the last changes, and keeps only the mappings. */
void watch_stop(struct watch *watch)
{
	if (!watch->cpus)
		return;
	watch_drain(watch);
	for (size_t cpu = 0; cpu < watch->cpu_count; cpu++)
		close_cpu(&watch->cpus[cpu]);
	close(watch->fd);
	free(watch->cpus);
	watch->cpus = NULL;
	watch->cpu_count = 0;
}

void watch_close(struct watch *watch)
{
	watch_stop(watch);
	mappings_release(&watch->mappings);
}
