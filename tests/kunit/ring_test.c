// SPDX-License-Identifier: GPL-2.0-only
/* The ring, through a sink, on each clock. */
#include <kunit/test.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "event/sink.h"
#include "ring/snapshot.h"

#define SIZE SZ_16K
#define RECORDS (SIZE / KTRACER_RECORD_SIZE)
#define TYPE KTRACER_TYPE_mark

struct fixture {
	struct ktracer_sink sink;
	struct ktracer_ring *ring;
	struct ktracer_snapshot *snapshot;
	union ktracer_record *records;
	size_t count;
	struct work_struct interrupter;
	u64 interrupts;
};

static struct fixture *start(struct kunit *test, enum ktracer_mode mode)
{
	struct fixture *f = kunit_kzalloc(test, sizeof(*f), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, f);
	f->snapshot = kunit_kzalloc(test, sizeof(*f->snapshot) + SIZE, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, f->snapshot);
	f->records = (void *)(f->snapshot + 1);
	KUNIT_ASSERT_EQ(test, set_cpus_allowed_ptr(current, cpumask_of(0)), 0);
	KUNIT_ASSERT_EQ(test, ktracer_sink_init(&f->sink, mode, SIZE), 0);
	test->priv = f;
	f->ring = ktracer_rings_of(&f->sink.rings, 0);
	ktracer_rings_pause(&f->sink.rings, false);
	return f;
}

static void stop(struct kunit *test)
{
	struct fixture *f = test->priv;

	if (f)
		ktracer_sink_destroy(&f->sink);
}

/* Writes an event of @records records, with @value in every word of its payload. */
static void put(struct fixture *f, u64 value, unsigned int records)
{
	u64 words[2 + 3 * 7];
	const struct kvec piece = { words, (2 + 3 * (records - 1)) * sizeof(u64) };

	memset64(words, value, ARRAY_SIZE(words));
	preempt_disable();
	ktracer_sink_write(&f->sink, TYPE, &piece, 1);
	preempt_enable();
}

static void put_many(struct fixture *f, u64 count, unsigned int records)
{
	u64 i;

	for (i = 0; i < count; i++)
		put(f, i, records);
}

/* Takes a snapshot, and checks that its events are whole and in order of time. */
static void look(struct kunit *test, struct fixture *f)
{
	const union ktracer_record *record, *first = NULL;
	u64 time = 0;

	ktracer_ring_snapshot(f->ring, f->snapshot, SIZE);
	f->count = f->snapshot->size / KTRACER_RECORD_SIZE;
	for (record = f->records; record < f->records + f->count; record++) {
		if (record->header.type != KTRACER_TYPE_EXTENSION) {
			KUNIT_ASSERT_GE(test, record->header.time, time);
			time = record->header.time;
			first = record;
			continue;
		}
		KUNIT_ASSERT_NOT_NULL(test, first);
		KUNIT_ASSERT_EQ(test, record->extension.index, record - first);
		KUNIT_ASSERT_EQ(test, record->extension.payload[2], first->payload[0]);
	}
}

static void a_wrap_keeps_the_newest_and_counts_the_rest(struct kunit *test)
{
	struct fixture *f = start(test, KTRACER_MODE_OVERWRITE);
	size_t i;

	put_many(f, 3 * RECORDS + 7, 1);
	look(test, f);
	KUNIT_ASSERT_EQ(test, f->count, RECORDS);
	KUNIT_EXPECT_EQ(test, f->snapshot->written, 3 * RECORDS + 7);
	KUNIT_EXPECT_EQ(test, f->snapshot->overwritten, 2 * RECORDS + 7);
	for (i = 0; i < RECORDS; i++)
		KUNIT_ASSERT_EQ(test, f->records[i].payload[0], 2 * RECORDS + 7 + i);
}

static void a_half_overwritten_event_is_left_out(struct kunit *test)
{
	struct fixture *f = start(test, KTRACER_MODE_OVERWRITE);

	put_many(f, 1000, 5);
	look(test, f);
	KUNIT_EXPECT_EQ(test, f->count, RECORDS / 5 * 5);
	KUNIT_EXPECT_EQ(test, f->snapshot->overwritten, 1000 - RECORDS / 5);
	KUNIT_EXPECT_EQ(test, f->records[0].payload[0], 1000 - RECORDS / 5);
	KUNIT_EXPECT_EQ(test, f->records[1].extension.size, 32 + 4 * 24);
}

static void a_full_stream_drops_the_newest_and_says_so_in_place(struct kunit *test)
{
	struct fixture *f = start(test, KTRACER_MODE_STREAM);
	const struct ktracer_lost *lost = (void *)&f->records[RECORDS - 2];

	put_many(f, RECORDS, 1);
	put_many(f, 9, 4);
	look(test, f);
	KUNIT_EXPECT_EQ(test, f->records[0].payload[0], 0);
	KUNIT_EXPECT_EQ(test, f->snapshot->pending, 9);

	/* One record is not enough for both the lost event and the next. */
	KUNIT_ASSERT_EQ(test, ktracer_ring_advance(f->ring, KTRACER_RECORD_SIZE), 0);
	put(f, 76, 1);
	KUNIT_ASSERT_EQ(test, ktracer_ring_advance(f->ring, 2 * KTRACER_RECORD_SIZE), 0);
	put(f, 77, 1);
	look(test, f);
	KUNIT_EXPECT_EQ(test, lost->header.type, KTRACER_TYPE_LOST);
	KUNIT_EXPECT_EQ(test, lost->count, 10);
	KUNIT_EXPECT_EQ(test, lost->cause, KTRACER_LOST_FULL);
	KUNIT_EXPECT_EQ(test, f->records[RECORDS - 1].payload[0], 77);
	KUNIT_EXPECT_EQ(test, f->snapshot->pending, 0);
	KUNIT_EXPECT_EQ(test, f->snapshot->written, RECORDS + 11);
}

static void a_tail_out_of_range_is_refused(struct kunit *test)
{
	struct fixture *f = start(test, KTRACER_MODE_STREAM);

	put_many(f, 4, 1);
	KUNIT_EXPECT_EQ(test, ktracer_ring_advance(f->ring, 5 * 32), -EINVAL);
	KUNIT_EXPECT_EQ(test, ktracer_ring_advance(f->ring, 33), -EINVAL);
	KUNIT_EXPECT_EQ(test, ktracer_ring_advance(f->ring, 64), 0);
	KUNIT_EXPECT_EQ(test, ktracer_ring_advance(f->ring, 32), -EINVAL);
}

/* Writes @inner events while one is claimed, and returns the head as they left it. */
static u64 nest(struct fixture *f, u64 inner)
{
	struct ktracer_writer writer;
	union ktracer_record *outer;
	u64 head;

	preempt_disable();
	if (!ktracer_begin_sized(KTRACER_ANY, &writer, &f->sink, TYPE, outer, KTRACER_RECORD_SIZE))
		outer = NULL;
	put_many(f, inner, 1);
	head = local64_read(&f->ring->head);
	outer->payload[0] = 4242;
	ktracer_writer_end(&writer, KTRACER_RECORD_SIZE);
	preempt_enable();
	return head;
}

static void the_outer_writer_publishes_the_nested(struct kunit *test)
{
	struct fixture *f = start(test, KTRACER_MODE_OVERWRITE);

	KUNIT_EXPECT_EQ(test, nest(f, 3), 0);
	look(test, f);
	KUNIT_ASSERT_EQ(test, f->count, 4);
	KUNIT_EXPECT_EQ(test, f->records[0].payload[0], 4242);
	KUNIT_EXPECT_EQ(test, f->records[3].payload[0], 2);
}

static void nested_writers_cannot_lap_the_outer(struct kunit *test)
{
	struct fixture *f = start(test, KTRACER_MODE_OVERWRITE);

	nest(f, RECORDS + 20);
	look(test, f);
	KUNIT_EXPECT_EQ(test, f->records[0].payload[0], 4242);
	KUNIT_EXPECT_EQ(test, f->records[RECORDS - 1].payload[0], RECORDS - 2);
	KUNIT_EXPECT_EQ(test, f->snapshot->pending, 21);
}

static void put_from_interrupt(void *data)
{
	struct fixture *f = data;

	put(f, 1000000 + f->interrupts++, 3);
}

static void interrupt_cpu0(struct work_struct *work)
{
	struct fixture *f = container_of(work, struct fixture, interrupter);
	int i;

	for (i = 0; i < 300; i++)
		smp_call_function_single(0, put_from_interrupt, f, true);
}

static void real_interrupts_tear_and_lose_nothing(struct kunit *test)
{
	struct fixture *f = start(test, KTRACER_MODE_OVERWRITE);
	u64 written = 0;

	if (!cpu_online(1))
		kunit_skip(test, "needs a second CPU");
	INIT_WORK(&f->interrupter, interrupt_cpu0);
	schedule_work_on(1, &f->interrupter);
	while (READ_ONCE(f->interrupts) < 300) {
		put(f, written, 1 + written % 7);
		written++;
		cpu_relax();
	}
	flush_work(&f->interrupter);
	look(test, f);
	KUNIT_EXPECT_EQ(test, f->snapshot->written, written + 300);
	KUNIT_EXPECT_EQ(test, f->snapshot->pending, 0);
}

static void missed_hits_count_as_that_many_events(struct kunit *test)
{
	struct fixture *f = start(test, KTRACER_MODE_OVERWRITE);

	ktracer_sink_write_missed(&f->sink, &(struct ktracer_misses){ 40, KTRACER_LOST_MISSED });
	put_many(f, RECORDS, 1);
	look(test, f);
	KUNIT_EXPECT_EQ(test, f->snapshot->overwritten, 40);
}

static void a_paused_ring_neither_takes_nor_counts(struct kunit *test)
{
	struct fixture *f = start(test, KTRACER_MODE_OVERWRITE);

	put_many(f, 2, 1);
	ktracer_rings_pause(&f->sink.rings, true);
	put_many(f, 5, 1);
	look(test, f);
	KUNIT_EXPECT_EQ(test, f->snapshot->written, 2);
}

static void a_ring_without_storage_counts_its_loss(struct kunit *test)
{
	struct ktracer_ring *ring = ktracer_ring_create(KTRACER_MODE_OVERWRITE, SIZE, 0);
	struct ktracer_snapshot snapshot;
	struct ktracer_claim claim;
	bool claimed;

	KUNIT_ASSERT_NOT_NULL(test, ring);
	ktracer_ring_pause(ring, false);
	preempt_disable();
	if (!ktracer_ring_try_claim(ring, KTRACER_RECORD_SIZE, &claim))
		claim = ktracer_ring_claim_slow(ring, KTRACER_RECORD_SIZE, 1);
	claimed = claim.time;
	preempt_enable();
	ktracer_ring_snapshot(ring, &snapshot, 0);
	ktracer_ring_destroy(ring);
	KUNIT_EXPECT_FALSE(test, claimed);
	KUNIT_EXPECT_EQ(test, snapshot.pending, 1);
}

static int on_monotonic_init(struct kunit_suite *suite)
{
	return ktracer_rings_register();
}

static void on_monotonic_exit(struct kunit_suite *suite)
{
	ktracer_rings_unregister();
}

/* These cases convert no time, so the fast path can be tested whatever the clocksource is. */
static int on_cycles_init(struct kunit_suite *suite)
{
	ktracer_clock_on_cycles = true;
	return ktracer_rings_register();
}

static void on_cycles_exit(struct kunit_suite *suite)
{
	ktracer_rings_unregister();
	ktracer_clock_on_cycles = false;
}

#define RING_CASES                                                                       \
	{                                                                                \
		KUNIT_CASE(a_wrap_keeps_the_newest_and_counts_the_rest),                 \
			KUNIT_CASE(a_half_overwritten_event_is_left_out),                \
			KUNIT_CASE(a_full_stream_drops_the_newest_and_says_so_in_place), \
			KUNIT_CASE(a_tail_out_of_range_is_refused),                      \
			KUNIT_CASE(the_outer_writer_publishes_the_nested),               \
			KUNIT_CASE(nested_writers_cannot_lap_the_outer),                 \
			KUNIT_CASE(real_interrupts_tear_and_lose_nothing),               \
			KUNIT_CASE(missed_hits_count_as_that_many_events),               \
			KUNIT_CASE(a_paused_ring_neither_takes_nor_counts),              \
			KUNIT_CASE(a_ring_without_storage_counts_its_loss),              \
		{                                                                        \
		}                                                                        \
	}

/* KUnit keeps a result in each case, so the suites cannot share an array. */
static struct kunit_case cycles_cases[] = RING_CASES;
static struct kunit_case monotonic_cases[] = RING_CASES;

static struct kunit_suite cycles_suite = {
	.name = "ktracer-ring-cycles",
	.suite_init = on_cycles_init,
	.suite_exit = on_cycles_exit,
	.exit = stop,
	.test_cases = cycles_cases,
};

static struct kunit_suite monotonic_suite = {
	.name = "ktracer-ring-monotonic",
	.suite_init = on_monotonic_init,
	.suite_exit = on_monotonic_exit,
	.exit = stop,
	.test_cases = monotonic_cases,
};

kunit_test_suites(&cycles_suite, &monotonic_suite);
