// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: litmus [--herd]
 *
 * Litmus tests whose threads are the ring's own functions: one CPU writes an event, which another
 * may interrupt at any step, and a second CPU does one thing to the ring. Prints the first wrong
 * result that order.c allows and exits with 1, or prints how many it has forbidden. --herd
 * also prints each of these verdicts as a test for herd7.
 */
#include <err.h>
#include <stdio.h>

#include "order.h"

#define RECORDS 4
#define SIZE (RECORDS * RECORD)

struct memory memory;
struct log published;
bool ktracer_clock_on_cycles = true;

static struct search search;
static struct ktracer_ring *const ring = &memory.ring;
static unsigned long runs, forbidden;
static bool for_herd;

/**
 * struct run - what has happened so far
 * @is_tracing: accesses go to order.c; not while the test sets out
 * @next: the CPU that is running, and its barriers
 * @records: as they were at the last step, to find plain stores by
 * @interrupts: writers that may yet nest
 * @clock: advances whenever it is read
 * @offered: events that writers have set out to write
 * @settled: those of them that came before the tracing
 * @watcher: follows the writer's head
 * @snapshot: what the other CPU has read, with @copy
 * @start: the position from which a stream's reader has read
 */
static struct run {
	bool is_tracing;
	struct access next;
	union ktracer_record records[RECORDS];
	unsigned int interrupts;
	u64 clock;
	u64 offered;
	u64 settled;
	struct tally watcher;
	struct ktracer_snapshot snapshot;
	union ktracer_record copy[RECORDS];
	u64 start;
} run;

void model_fail(const char *what)
{
	errx(1, "%s", what);
}

static struct access access_to(const void *place, size_t size, bool is_store, bool is_ordered)
{
	struct access access = run.next;

	access.place = (void *)place;
	access.size = size;
	access.is_store = is_store;
	access.is_ordered = is_ordered;
	return access;
}

static void find_plain_stores(void)
{
	for (int i = 0; run.is_tracing && i < RECORDS; i++)
		if (memcmp(&run.records[i], &memory.records[i], RECORD))
			order_store(access_to(&memory.records[i], RECORD, true, false));
	memcpy(run.records, memory.records, SIZE);
}

static void watch(void)
{
	struct tally *watcher = &run.watcher;

	while (watcher->position < ring->head) {
		u64 position = watcher->position;

		events_read(watcher);
		for (; position < watcher->position; position += RECORD)
			published.records[position / RECORD] = *ktracer_ring_at(ring, position);
		published.before[position / RECORD] = watcher->events + watcher->lost;
	}
}

static void write_event(void)
{
	struct ktracer_claim claim;

	run.offered++;
	if (!ktracer_ring_try_claim(ring, RECORD, &claim))
		claim = ktracer_ring_claim_slow(ring, RECORD, 1);
	if (!claim.time)
		return;
	cpu_step();
	events_fill(claim, 1, false);
	ktracer_ring_commit(ring, claim.position, RECORD);
}

void cpu_step(void)
{
	find_plain_stores();
	if (run.next.cpu != WRITER)
		return;
	watch();
	if (run.interrupts && search_choose(&search, 2)) {
		run.interrupts--;
		write_event();
		watch();
	}
}

void cpu_load(void *value, const void *shared, size_t size, bool acquires)
{
	cpu_step();
	if (run.is_tracing && shared != &ktracer_clock_on_cycles)
		order_load(access_to(shared, size, false, acquires));
	memcpy(value, shared, size);
	memcpy(run.records, memory.records, SIZE);
}

void cpu_store(void *shared, const void *value, size_t size, bool releases)
{
	memcpy(shared, value, size);
	if (run.is_tracing)
		order_store(access_to(shared, size, true, releases));
}

/* An exchange orders nothing, and no other CPU stores to its place. */
u64 cpu_update(u64 *shared, u64 value)
{
	u64 old = *shared;

	if (value != old)
		cpu_store(shared, &value, sizeof(value), false);
	return old;
}

void cpu_barrier(enum barrier barrier)
{
	cpu_step();
	run.next.barriers[barrier]++;
}

/* The modulo stands for the ring's second mapping. */
void cpu_copy(void *copy, const void *records, size_t size)
{
	size_t first = (const union ktracer_record *)records - memory.records;

	for (size_t i = 0; i < size / RECORD; i++)
		cpu_load(copy + i * RECORD, &memory.records[(first + i) % RECORDS], RECORD, false);
}

/* Trying again is the same as having started later, which another run does. */
void cpu_relax(void)
{
	longjmp(search.abandon, 1);
}

u64 ktracer_arch_cycles(void)
{
	return ++run.clock;
}

u64 ktracer_clock_read_ns(void)
{
	abort();
}

void ktracer_wake_readers(void)
{
}

int ktracer_buffer_init_mirrored(struct ktracer_buffer *buffer, size_t size, int node)
{
	buffer->data = memset(memory.records, 0, size);
	return 0;
}

/* A ring that is slowed down sets no limit, and so has no full barrier that could hide a fault. */
static void fill(void)
{
	ktracer_ring_populate(ring, 0);
	ktracer_ring_slow_down(ring, search_choose(&search, 2));
	for (int i = 0; i < RECORDS - 1; i++)
		write_event();
}

/* With room for one event, full, or owing a lost event with or without room for it. */
static void fill_stream(void)
{
	unsigned int more = search_choose(&search, 3);

	ring->mode = KTRACER_MODE_STREAM;
	fill();
	for (unsigned int i = 0; i < more; i++)
		write_event();
	if (more == 2)
		run.start = search_choose(&search, 2) * 2 * RECORD;
	ktracer_ring_advance(ring, run.start);
}

/* As user space does with a mapped ring: plain loads, between two ioctls that call these. */
static void read_stream(void)
{
	struct ktracer_ring_state state;

	ktracer_ring_read_state(ring, &state);
	run.snapshot.size = min(state.head - run.start, SIZE);
	run.snapshot.written = state.events + state.pending;
	run.snapshot.pending = state.pending;
	run.snapshot.overwritten = published.before[run.start / RECORD];
	/* The result is wrong already, whatever the records hold. */
	if (state.events != published.before[state.head / RECORD])
		return;
	cpu_copy(run.copy, ktracer_ring_at(ring, run.start), run.snapshot.size);
	/* Always the same tail, so that the writer has few to guess from. */
	ktracer_ring_advance(ring, (RECORDS - 1) * RECORD);
}

static void take_snapshot(void)
{
	ktracer_ring_snapshot(ring, &run.snapshot, SIZE);
}

/* The copy is a stretch of the published records, with the right counts before it and after. */
static bool has_read_truly(void)
{
	const struct ktracer_snapshot *read = &run.snapshot;

	if (read->written < run.settled || read->written > run.offered)
		return false;
	for (u64 at = 0; at + read->size <= run.watcher.position; at += RECORD)
		if (published.before[at / RECORD] == read->overwritten &&
		    published.before[(at + read->size) / RECORD] + read->pending == read->written &&
		    !memcmp(run.copy, &published.records[at / RECORD], read->size))
			return true;
	return false;
}

static void give_storage(void)
{
	ktracer_ring_populate(ring, 0);
}

static void close_ring(void)
{
	switch (search_choose(&search, 3)) {
	case 0:
		return ktracer_ring_pause(ring, true);
	case 1:
		return ktracer_ring_slow_down(ring, true);
	default:
		return ktracer_ring_fence(ring, RECORD);
	}
}

static bool is_closed(void)
{
	return ring->limit <= (ring->fence == U64_MAX ? 0 : ring->fence);
}

static void dirty(void)
{
	ktracer_ring_slow_down(ring, true);
	memset(memory.records, 0xff, SIZE);
}

static bool keeps_events(void)
{
	return !memcmp(memory.records, published.records, run.watcher.position);
}

static const struct test {
	const char *name;
	void (*set_out)(void);
	void (*other)(void);
	bool (*is_right)(void);
	const char *fault;
} tests[] = {
	{ "storage", dirty, give_storage, keeps_events, "an event is zeroed" },
	{ "close", give_storage, close_ring, is_closed, "the fast path stays open" },
	{ "snapshot", fill, take_snapshot, has_read_truly, "it is torn or miscounted" },
	{ "stream", fill_stream, read_stream, has_read_truly, "it is torn or miscounted" },
}, *test;

static void play(void)
{
	struct memory start;

	run = (struct run){};
	memory = (struct memory){ .ring = { .mask = SIZE - 1, .fence = U64_MAX } };
	test->set_out();
	cpu_step();
	start = memory;
	order_begin(&search);

	run.is_tracing = true;
	run.interrupts = 1;
	run.settled = run.offered;
	write_event();
	watch();

	memory = start;
	memcpy(run.records, memory.records, SIZE);
	run.next.cpu = OTHER;
	test->other();

	order_settle();
	runs++;
	if (test->is_right())
		return;
	if (order_is_allowed(for_herd)) {
		order_print();
		errx(1, "%s: allowed: %s", test->name, test->fault);
	}
	forbidden++;
}

int main(int argc, char **argv)
{
	for_herd = argc > 1 && !strcmp(argv[1], "--herd");
	for (test = tests; test < tests + sizeof(tests) / sizeof(*tests); test++) {
		order_forget();
		do {
			runs = 0;
			forbidden = 0;
			search_run(&search, play);
		} while (order_has_learnt());
		printf("%s: runs=%lu forbidden=%lu\n", test->name, runs, forbidden);
	}
	return 0;
}
