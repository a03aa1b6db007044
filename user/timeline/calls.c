// SPDX-License-Identifier: GPL-2.0-only
/*
 * Nesting and pairing calls. Most functions of a graph give no event when they return, so one is
 * taken to have done so when another is entered at or above its place on the stack.
 */
#include "arch/x86.h"
#include "timeline/nesting.h"
#include "timeline/probe.h"
#include "timeline/tracker.h"

/* Stack pointers further apart than this are on different stacks, such as an interrupt's. */
#define KERNEL_STACK_SIZE (32 << 10)
#define USER_STACK_SIZE (64 << 20)

static struct frame frame_of(const struct event *event)
{
	return (struct frame){
		.entry = event_moment(event),
		.function = event_number(event, ROLE_FUNCTION),
		.sp = event_number(event, ROLE_SP),
		.has_function = event->type->kind == EVENT_FUNCTION,
		.has_return = event->type->kind != EVENT_FUNCTION,
	};
}

/* Positive if @frame lies further out than @now. Only the low halves are known, and they wrap. */
static int64_t height(const struct frame *frame, const struct frame *now)
{
	return (int32_t)(frame->sp - now->sp);
}

static bool shares_stack(const struct frame *frame, const struct frame *now)
{
	int64_t size = probe_is_user(now->function) ? USER_STACK_SIZE : KERNEL_STACK_SIZE;

	return height(frame, now) > -size && height(frame, now) < size;
}

/* ftrace and kprobes may differ on whether a function starts before or after its ENDBR. */
static bool is_same_call(const struct frame *a, const struct frame *b)
{
	uint64_t slack = probe_is_user(a->function) ? 0 : ARCH_ENDBR_SIZE;

	return a->sp == b->sp && a->function - b->function + slack <= 2 * slack;
}

/* Drops the frames that lie deeper than @now, and those on stacks that it has come back from. */
static void unwind(struct nest *nest, const struct frame *now)
{
	uint32_t count = nest->count;

	while (count && !shares_stack(&nest->frames[count - 1], now))
		count--;
	if (!count)
		return;
	while (count && shares_stack(&nest->frames[count - 1], now) &&
	       height(&nest->frames[count - 1], now) < 0)
		count--;
	nest->count = count;
}

/* Several frames have one stack pointer if each made a tail call to the next. */
static struct frame *find_call(const struct nest *nest, const struct frame *now)
{
	for (uint32_t i = nest->count; i-- > 0;)
		if (is_same_call(&nest->frames[i], now))
			return &nest->frames[i];
	return NULL;
}

/* A function that moves its stack pointer between two calls makes the second seem the deeper. */
static void unwind_to_caller(struct tracker *tracker, struct nest *nest, struct event *event)
{
	const struct symbol *caller;

	caller = source_find_symbol(tracker->source, event_number(event, ROLE_CALLER));
	for (uint32_t i = nest->count; caller && i-- > 0;) {
		if (symbol_holds(caller, nest->frames[i].function)) {
			nest->count = i + 1;
			event->call.is_from_parent = true;
			return;
		}
		if (nest->frames[i].has_return)
			return;
	}
}

static bool is_overhead(struct tracker *tracker, const struct nest *nest, const struct event *event)
{
	static const char *const handlers[] = {
		"kprobe_ftrace_handler",
		"kretprobe_rethook_handler",
		"opt_pre_handler",
		"pre_handler_kretprobe",
	};
	const char *name = probe_name(tracker->source, event);

	for (size_t i = 0; name && i < ARRAY_SIZE(handlers); i++)
		if (!strcmp(name, handlers[i]))
			return true;
	return event->call.is_from_parent && nest_top(nest)->is_overhead;
}

/* The calls that a thread makes in the kernel are shown beneath those open in its program. */
static uint32_t depth_of(const struct event *event, const struct nest *nest,
			 const struct frame *now)
{
	const struct nest *nests = event->task->nesting->nests;
	const struct frame *top = nest_top(nest);

	if (top)
		return top->depth + (top->sp != now->sp);
	top = nest == &nests[CONTEXT_TASK] ? nest_top(&nests[NEST_USER]) : NULL;
	return top ? top->depth + 1 : 0;
}

static struct nest *use_nest(struct tracker *tracker, struct event *event, const struct frame *now)
{
	size_t which = probe_is_user(now->function) ? NEST_USER : event->context;
	struct nest *nest = nesting_use(tracker, event, which);

	/* Any interrupt of this context is over, and no return will clear what it left. */
	for (size_t i = event->context + 1; nest && i < CONTEXTS; i++) {
		struct nest *inner = &event->task->nesting->nests[i];

		if (inner->count && !inner->frames->has_return)
			nest_clear(inner);
	}
	return nest;
}

static bool merge_twin(struct frame *top, const struct frame *now, struct event *event)
{
	if (!top || !is_same_call(top, now) ||
	    (now->has_return ? top->has_return : top->has_function))
		return false;
	event->call.twin = top->entry.sequence;
	event->depth = top->depth;
	if (now->has_return)
		top->entry = now->entry;
	top->has_function = true;
	top->has_return = true;
	return true;
}

/**
 * calls_enter() - find the place of a function or call_enter event in its thread's tree
 * @tracker: the tracker
 * @event: the event
 *
 * Return: 0 or -ENOMEM.
 */
int calls_enter(struct tracker *tracker, struct event *event)
{
	struct frame now = frame_of(event), *earlier;
	struct nest *nest;

	memset(&event->call, 0, sizeof(event->call));
	if (!type_has(event->type, ROLE_SP))
		return 0;
	nest = use_nest(tracker, event, &now);
	if (!nest)
		return -ENOMEM;
	unwind(nest, &now);
	if (merge_twin(nest_top(nest), &now, event))
		return 0;
	earlier = find_call(nest, &now);
	if (earlier)
		nest->count = earlier - nest->frames;
	/* One whose return is still to come stays: it has made a tail call. */
	while (nest->count && nest_top(nest)->sp == now.sp && !nest_top(nest)->has_return)
		nest->count--;
	if (now.has_function) {
		unwind_to_caller(tracker, nest, event);
		now.is_overhead = is_overhead(tracker, nest, event);
		event->call.is_overhead = now.is_overhead;
	}
	now.depth = depth_of(event, nest, &now);
	event->depth = now.depth;
	return nest->count < NESTING_MAX ? nest_push(nest, &now) : 0;
}

/* The event carries its own start, so no gap can make its duration wrong. */
static void measure_from_entered(struct tracker *tracker, struct event *event)
{
	uint64_t raw = event_number(event, ROLE_ENTERED), entered;

	if (!raw || clock_convert(tracker->clock, raw, &entered) || entered > event->time)
		return;
	event->has_duration = true;
	event->duration = event->time - entered;
}

static bool close_call(struct tracker *tracker, struct nest *nest, const struct frame *now,
		       struct event *event)
{
	const struct frame *frame = find_call(nest, now);

	if (!frame)
		return false;
	nest->count = frame - nest->frames;
	event->depth = frame->depth;
	if (!frame->has_return || !tracker_is_unbroken(tracker, &frame->entry, event))
		return true;
	event->call.entry = frame->entry.sequence;
	if (!event->has_duration)
		tracker_measure(tracker, &frame->entry, event);
	return true;
}

/**
 * calls_return() - give a kretprobe or call_exit event its duration, and the latter its entry
 * @tracker: the tracker
 * @event: the event
 *
 * Return: 0 or -ENOMEM.
 */
int calls_return(struct tracker *tracker, struct event *event)
{
	struct frame now = frame_of(event);
	struct nest *nest;

	memset(&event->call, 0, sizeof(event->call));
	measure_from_entered(tracker, event);
	if (event->type->kind != EVENT_CALL_EXIT)
		return 0;
	nest = use_nest(tracker, event, &now);
	if (!nest)
		return -ENOMEM;
	if (close_call(tracker, nest, &now, event))
		return 0;
	/* Some functions, such as irq_enter_rcu(), return in another context. */
	for (size_t i = 0; i < CONTEXTS; i++)
		if (close_call(tracker, &event->task->nesting->nests[i], &now, event))
			return 0;
	unwind(nest, &now);
	event->depth = depth_of(event, nest, &now);
	return 0;
}
