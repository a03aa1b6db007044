// SPDX-License-Identifier: GPL-2.0-only
/*
 * The clock that stamps events, and its calibration.
 *
 * The timekeeper calls us at each of its updates, so we learn of a new rate or clocksource as it
 * takes effect. A point is kept only where the line through the last one has become wrong.
 */
#include <linux/math64.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/pvclock_gtod.h>
#include <linux/spinlock.h>
#include <linux/timekeeper_internal.h>
#include <linux/timekeeping.h>

#include "ring/buffer.h"
#include "ring/clock.h"

#define CLOCK_TOLERANCE_NS 500
#define CLOCK_CANDIDATES 64

bool ktracer_clock_on_cycles __read_mostly;

/* points[0..kept) stay, and points[kept] is the latest update, unless its cycles are 0. */
static DEFINE_RAW_SPINLOCK(points_lock);
static struct ktracer_buffer points_buffer;
static struct ktracer_clock_point *points;
static unsigned int kept;
static u64 thinning_error;
static bool cycles_went_back;
static bool is_calibrating;
static bool is_distrusted;
/* What the time is while it is held, or 0. */
static u64 held_ns;

static DEFINE_MUTEX(users_lock);
static unsigned int users;

/* Which depth of interrupts is inside the clocksource on our behalf, plus one; or 0. */
static DEFINE_PER_CPU(unsigned int, reading);

/* How far a point lies from the line through its neighbours. */
static u64 clock_bend(const struct ktracer_clock_point *point)
{
	u64 ns = mul_u64_u64_div_u64(point[0].cycles - point[-1].cycles, point[1].ns - point[-1].ns,
				     point[1].cycles - point[-1].cycles);

	return abs((s64)(point[-1].ns + ns - point[0].ns));
}

/* Drops the old point that matters least. The timekeeper is waiting, so only a few are tried. */
static void clock_thin(void)
{
	static unsigned int cursor;
	u64 least = U64_MAX, bend;
	unsigned int i, victim = 1;

	for (i = 0; i < CLOCK_CANDIDATES; i++) {
		cursor = cursor % (kept / 2) + 1;
		bend = clock_bend(&points[cursor]);
		if (bend < least) {
			least = bend;
			victim = cursor;
		}
	}
	WRITE_ONCE(thinning_error, max(thinning_error, least));
	memmove(points + victim, points + victim + 1, (--kept - victim) * sizeof(*points));
	points[kept] = (struct ktracer_clock_point){};
}

static void clock_keep_latest(void)
{
	lockdep_assert_held(&points_lock);

	if (points[kept].cycles && ++kept == KTRACER_CLOCK_POINTS)
		clock_thin();
}

static void clock_stop_calibrating(void)
{
	clock_keep_latest();
	is_calibrating = false;
}

static bool clock_predicts(const struct ktracer_clock_point *from,
			   const struct ktracer_clock_point *to)
{
	u64 ns = from->ns + mul_u64_u32_shr(to->cycles - from->cycles, from->mult, from->shift);

	return abs((s64)(ns - to->ns)) <= CLOCK_TOLERANCE_NS;
}

static void clock_calibrate(const struct tk_read_base *base)
{
	struct ktracer_clock_point now = { .mult = base->mult, .shift = base->shift };
	const struct ktracer_clock_point *latest = &points[kept - (kept && !points[kept].cycles)];
	u64 delta;
	bool bend;

	/* A new rate holds from now on, not from cycle_last, so that is where the point goes. */
	now.cycles = max(ktracer_arch_cycles(), base->cycle_last);
	delta = now.cycles - base->cycle_last;
	now.ns = ktime_to_ns(base->base) + (base->xtime_nsec >> base->shift) +
		 mul_u64_u32_shr(delta, base->mult, base->shift);

	if (now.cycles <= latest->cycles) {
		/* After a reset, as in suspend, one reading would stand for two times. */
		delta = latest->cycles - now.cycles;
		if (mul_u64_u32_shr(delta, now.mult, now.shift) > NSEC_PER_MSEC)
			cycles_went_back = true;
		return;
	}
	/* A suspend stops the timekeeper a little before its last update, and the cycles run on. */
	if (now.ns <= latest->ns)
		return;

	bend = !is_calibrating || !kept || !clock_predicts(&points[kept - 1], &now);
	is_calibrating = true;
	if (bend)
		clock_keep_latest();
	points[kept] = now;
	if (bend)
		clock_keep_latest();
}

static int clock_update(struct notifier_block *block, unsigned long was_set, void *data)
{
	const struct timekeeper *timekeeper = data;
	bool cycles = ktracer_arch_counts_cycles(timekeeper->tkr_mono.clock);

	raw_spin_lock(&points_lock);
	if (cycles && !cycles_went_back)
		clock_calibrate(&timekeeper->tkr_mono);
	if (!cycles || cycles_went_back)
		clock_stop_calibrating();
	cycles = is_calibrating && !is_distrusted;
	/* Every event reads this: do not take its cache line away at each tick. */
	if (cycles != ktracer_clock_on_cycles)
		WRITE_ONCE(ktracer_clock_on_cycles, cycles);
	raw_spin_unlock(&points_lock);
	return NOTIFY_OK;
}

static struct notifier_block clock_notifier = { .notifier_call = clock_update };

/**
 * ktracer_clock_get() - keep the clock calibrated, until ktracer_clock_put()
 *
 * Context: Process context.
 */
void ktracer_clock_get(void)
{
	mutex_lock(&users_lock);
	/* This calls the notifier once, and fails only if it is already registered. */
	if (!users++)
		pvclock_gtod_register_notifier(&clock_notifier);
	mutex_unlock(&users_lock);
}

/**
 * ktracer_clock_put() - undo ktracer_clock_get()
 *
 * Context: Process context.
 */
void ktracer_clock_put(void)
{
	mutex_lock(&users_lock);
	if (!--users) {
		pvclock_gtod_unregister_notifier(&clock_notifier);
		raw_spin_lock_irq(&points_lock);
		clock_stop_calibrating();
		WRITE_ONCE(ktracer_clock_on_cycles, false);
		raw_spin_unlock_irq(&points_lock);
	}
	mutex_unlock(&users_lock);
}

/**
 * ktracer_clock_distrust_cycles() - stamp events in nanoseconds while the machine sleeps and wakes
 * @distrust: whether to; otherwise the cycles are taken up again at the next update
 *
 * The cycles may be reset or run on, and hooks are hit before the timekeeper knows which.
 *
 * Context: Process context.
 */
void ktracer_clock_distrust_cycles(bool distrust)
{
	raw_spin_lock_irq(&points_lock);
	is_distrusted = distrust;
	WRITE_ONCE(ktracer_clock_on_cycles, false);
	raw_spin_unlock_irq(&points_lock);
}

/*
 * Makes the nanoseconds stand still while the timekeeper does, or go on. Where the kernel reads
 * the TSC inline, its fast clock runs on through the sleep, and then jumps back.
 */
void ktracer_clock_hold(bool is_held)
{
	WRITE_ONCE(held_ns, is_held ? ktime_get_mono_fast_ns() : 0);
}

/**
 * ktracer_clock_read_ns() - read CLOCK_MONOTONIC as a raw time
 *
 * The clocksource's own functions can be hooked. Interrupts are off so that a hit in this context
 * can only be one of those, which are the tracer's work and not an event.
 *
 * Context: Any context.
 * Return: The raw time, or 0 if called from inside itself.
 */
u64 ktracer_clock_read_ns(void)
{
	unsigned int depth = (preempt_count() & (NMI_MASK | HARDIRQ_MASK)) + 1, outer;
	unsigned long flags;
	u64 time = 0;

	raw_local_irq_save(flags);
	outer = this_cpu_read(reading);
	if (outer != depth) {
		this_cpu_write(reading, depth);
		time = (READ_ONCE(held_ns) ?: ktime_get_mono_fast_ns()) | KTRACER_TIME_NS;
		this_cpu_write(reading, outer);
	}
	raw_local_irq_restore(flags);
	return time;
}

/**
 * ktracer_clock_copy() - copy the calibration
 * @copy: room for KTRACER_CLOCK_POINTS points
 *
 * Context: Process context.
 * Return: The number of points.
 */
size_t ktracer_clock_copy(struct ktracer_clock_point *copy)
{
	size_t count;

	raw_spin_lock_irq(&points_lock);
	count = kept + !!points[kept].cycles;
	memcpy(copy, points, count * sizeof(*points));
	raw_spin_unlock_irq(&points_lock);
	return count;
}

/* The most, in ns, that dropping one point has moved the time of an old event. */
u64 ktracer_clock_error(void)
{
	return READ_ONCE(thinning_error);
}

struct ktracer_area ktracer_clock_area(void)
{
	return points_buffer.area;
}

int ktracer_clock_init(void)
{
	int err = ktracer_buffer_init(&points_buffer, KTRACER_CLOCK_POINTS * sizeof(*points));

	points = points_buffer.data;
	return err;
}

void ktracer_clock_exit(void)
{
	ktracer_buffer_destroy(&points_buffer);
}
