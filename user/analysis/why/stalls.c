// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdio.h>

#include "analysis/why/stalls.h"
#include "base/item.h"
#include "base/number.h"
#include "base/units.h"

#define GROUPS_MAX 1024
/* A wait is looked at this much later, when its stack has come and its past is still kept. */
#define LAG (HISTORY_SEGMENTS / 16)
/* Times are printed in whole microseconds. */
#define AT_SLACK NSEC_PER_USEC

/* Waiting for work counts as a twentieth of its length, and all of it as no more than this. */
#define WORK_FACTOR 0.05
#define IDLE_MOST (20.0 * NSEC_PER_MSEC)
#define REST_FACTOR 0.001
/* What --at names exactly, or what fired a trigger, comes before all else. */
#define CALL_FACTOR 1e6
#define TRIGGER_FACTOR 1e15

/* The shortest wait that counts. */
uint64_t stalls_least(const struct stalls *stalls)
{
	const struct filter *filter = stalls->history.pass->filter.filter;

	if (filter->has_min)
		return filter->min ?: 1;
	return stalls->has_at ? 1 : NSEC_PER_MSEC;
}

static double factor_of(const struct chain *chain, enum purpose purpose)
{
	const struct step *end = chain_end(chain);

	if (purpose == PURPOSE_CALL)
		return CALL_FACTOR;
	if (purpose == PURPOSE_TRIGGER)
		return TRIGGER_FACTOR;
	if (purpose == PURPOSE_REST || end->cause == CAUSE_SUSPENDED)
		return REST_FACTOR;
	/* A wait that its own timeout ends, or that only the end of the recording does. */
	if (purpose == PURPOSE_WORK && chain->hop_count == 1)
		return REST_FACTOR;
	if (purpose == PURPOSE_WORK || end->cause == CAUSE_WAKING ||
	    chain->hops->longest.task->is_kernel)
		return WORK_FACTOR;
	return 1;
}

static void make_key(struct stall *stall, const struct chain *chain, bool is_idle)
{
	const struct step *end = chain_end(chain);
	const struct task_history *task = chain->holder_count ? chain->holders->task :
								end->longest.task;
	const char *name = history_name_at(task, chain->to);
	size_t length = strnlen(name, sizeof(stall->key.name) - 1);

	while (length > 1 && strchr("0123456789", name[length - 1]))
		length--;
	memset(&stall->key, 0, sizeof(stall->key));
	memcpy(stall->key.name, name, length);
	if (end->longest.state == THREAD_BLOCKED) {
		stall->key.syscall = end->longest.syscall;
		stall->key.source = end->longest.waking.source;
	}
	stall->key.cause = end->cause;
	stall->key.is_idle = is_idle;
}

/* Of two waits that are about as long, the one further from the cause shows more. */
static double merit_of(const struct chain *chain, double factor)
{
	size_t hops = 0;

	for (size_t i = 0; i < chain->hop_count && hops < 4; i++)
		hops += !chain->hops[i].is_folded;
	return factor * (double)(chain->to - chain->from) * (1 + 0.25 * (double)hops);
}

static int add(struct stalls *stalls, enum purpose purpose)
{
	struct chain *chain = stalls->scratch;
	uint64_t ns = chain->to - chain->from;
	double factor = factor_of(chain, purpose), merit = merit_of(chain, factor);
	struct stall *stall, wanted;

	make_key(&wanted, chain, purpose_is_idle(purpose));
	/* Too many names to keep apart are told apart by their causes alone. */
	if (stalls->groups.count >= GROUPS_MAX)
		memset(wanted.key.name, 0, sizeof(wanted.key.name));
	stall = map_get_row(&stalls->groups, struct stall, &wanted.key);
	if (!stall)
		return -ENOMEM;
	stall->sorts[purpose].count++;
	stall->sorts[purpose].total += ns;
	if (stall->sorts[purpose].worst < ns)
		stall->sorts[purpose].worst = ns;
	stall->weight += factor * (double)ns * factor * (double)ns;
	if (stall->key.is_idle && stall->weight > IDLE_MOST * IDLE_MOST)
		stall->weight = IDLE_MOST * IDLE_MOST;
	if (merit <= stall->merit)
		return 0;
	chain_add_details(chain, &stalls->history);
	chain_date(chain, &stalls->history);
	stall->merit = merit;
	stall->purpose = purpose;
	stalls->scratch = stall->chain ?: malloc(sizeof(*chain));
	stall->chain = chain;
	return stalls->scratch ? 0 : -ENOMEM;
}

static bool overlaps(const struct filter_numbers *times, uint64_t from, uint64_t to)
{
	for (size_t i = 0; i < times->count; i++)
		if (times->ranges[i].first <= to && times->ranges[i].last >= from)
			return true;
	return !times->count;
}

static bool is_named(const struct filter_globs *events, const char *syscall)
{
	for (size_t i = 0; syscall && i < events->count; i++) {
		const char *glob = events->globs[i];

		if (item_kind_of(glob) == ITEM_SYSCALL)
			glob = strchr(glob, ':') + 1;
		if (!fnmatch(glob, syscall, 0))
			return true;
	}
	return !events->count;
}

static bool is_wanted(const struct stalls *stalls, const struct segment *segment, uint64_t from)
{
	const struct pass *pass = stalls->history.pass;
	const struct filter *filter = pass->filter.filter;
	const struct task_history *task = segment->task;
	bool is_target = stalls->history.takes_all ? strcmp(task->comm, "ktrace-read") != 0 :
						     task->is_target;

	if (!is_target && !filter->pids.count && !filter->tids.count && !filter->comms.count)
		return false;
	if (stalls->has_at && (from > stalls->at + AT_SLACK || segment->to < stalls->at))
		return false;
	return segment->is_chosen && overlaps(&filter->times, from, segment->to) &&
	       filter_numbers_pass(&filter->cpus, pass->source->streams[segment->stream].cpu) &&
	       is_named(&filter->events, segment->syscall);
}

/* To wait at a barrier or a condition for a thread that is busy all the while is no idleness. */
static bool awaits_busy_thread(const struct segment *segment, const struct step *end)
{
	return segment->purpose == PURPOSE_WORK && segment->syscall &&
	       !strncmp(segment->syscall, "futex", strlen("futex")) &&
	       end->longest.task != segment->task &&
	       (end->cause == CAUSE_RUNNING || end->cause == CAUSE_QUEUED ||
		end->cause == CAUSE_THROTTLED || end->longest.purpose == PURPOSE_KERNEL);
}

static enum purpose purpose_of(const struct pass *pass, const struct segment *segment,
			       const struct step *end)
{
	enum cause cause = segment->waking.cause;

	/* With no syscall to tell, a sleep that a timer ends was meant. */
	if (segment->purpose == PURPOSE_OTHER && !segment->syscall) {
		if (cause == CAUSE_TIMER || cause == CAUSE_NEVER)
			return PURPOSE_REST;
		/* Where others have syscalls, it is a kernel thread, or has slept since before. */
		return pass->counts[EVENT_SYS_ENTER] ? PURPOSE_WORK : PURPOSE_OTHER;
	}
	if (segment->purpose == PURPOSE_KERNEL && chain_is_lock(segment))
		return PURPOSE_KERNEL_LOCK;
	return awaits_busy_thread(segment, end) ? PURPOSE_OTHER : segment->purpose;
}

static int examine(struct stalls *stalls, uint64_t id)
{
	const struct history *history = &stalls->history;
	const struct segment *segment = history_segment(history, id), *before = segment;
	uint64_t from;

	if (!segment || segment->state == THREAD_UNKNOWN || segment->goes_on)
		return 0;
	do {
		from = before->from;
		before = history_segment(history, before->previous);
	} while (before && before->goes_on);
	if (!from || segment->to - from < stalls_least(stalls) || !is_wanted(stalls, segment, from))
		return 0;
	if (history_has_gap(history, from, segment->to)) {
		stalls->across_gaps++;
		return 0;
	}
	chain_follow(stalls->scratch, history, segment->task, id, from, segment->to);
	return add(stalls, purpose_of(history->pass, segment, chain_end(stalls->scratch)));
}

static int examine_up_to(struct stalls *stalls, uint64_t lag)
{
	int err = 0;

	while (!err && stalls->examined + lag < stalls->history.segment_count)
		err = examine(stalls, ++stalls->examined);
	return err;
}

static bool is_at(const struct stalls *stalls, uint64_t time)
{
	return time >= stalls->at && time - stalls->at < AT_SLACK;
}

/* A call or span that begins or ends just when the user has said is explained as a whole. */
static int examine_call(struct stalls *stalls, const struct event *event)
{
	uint64_t from = event->time - event->duration;
	struct task_history *task;

	if (event->subject || event->type->kind == EVENT_OFFCPU || event_is_hotplug(event) ||
	    event->type->kind == EVENT_RESUME || !event->task->tid ||
	    !(is_at(stalls, from) || is_at(stalls, event->time)) ||
	    !filter_run_has_task(&stalls->history.pass->filter, event->task))
		return 0;
	task = history_task(&stalls->history, event->task);
	chain_follow(stalls->scratch, &stalls->history, task, task->last, from, event->time);
	return add(stalls, PURPOSE_CALL);
}

/* With --count, the history before one firing can hold others. The status tells the latest. */
static bool is_latest(const struct source *source, const struct event *event)
{
	uint64_t number;

	return number_parse(status_get(&source->status, "triggered"), 10, &number) ||
	       number == (uint64_t)event_number(event, ROLE_NUMBER);
}

static int see_trigger(struct firing *firing, struct history *history, const struct event *event)
{
	const struct open_syscall *call = &event->subject->syscall;
	struct bytes condition = event_bytes(event, ROLE_TEXT);
	uint64_t from = event->time - event->duration;

	*firing = (struct firing){
		.task = history_task(history, event->subject),
		.sequence = event->sequence,
		.time = event->time,
		.duration = event->duration,
		.cpu = event->cpu,
		.context = event->context,
		.syscall = call->entry.sequence ? call->signature->name : NULL,
		.is_cut = from < pass_totals(history->pass)->covered_from ||
			  history_has_gap(history, from, event->time),
	};
	snprintf(firing->condition, sizeof(firing->condition), "%.*s", (int)condition.size,
		 condition.data);
	return firing->task ? 1 : -ENOMEM;
}

/* Returns 1 if @event, which the history has seen, is the firing; else 0 or -ENOMEM. */
static int firing_see(struct firing *firing, struct history *history, const struct event *event)
{
	struct source *source = history->pass->source;
	struct stack stack;

	if (event->type->kind == EVENT_TRIGGER && !firing->task && is_latest(source, event))
		return see_trigger(firing, history, event);
	if (event->type->kind != EVENT_STACK || !firing->task ||
	    event->stack.sequence != firing->sequence)
		return 0;
	stack = stack_of(source, event);
	firing->stack = stack_tree_add(&history->stacks, &history->stacks.root, &stack);
	return firing->stack ? 0 : -ENOMEM;
}

/* What fired the trigger is explained as a whole too, unless the user asks about something else. */
static int examine_firing(struct stalls *stalls, const struct event *event)
{
	const struct firing *firing = &stalls->firing;
	int got = firing_see(&stalls->firing, &stalls->history, event);

	if (got <= 0)
		return got;
	if (stalls->has_at || !firing->duration || firing->is_cut || !firing->task->tid ||
	    !stalls->history.pass->passes)
		return 0;
	chain_follow(stalls->scratch, &stalls->history, firing->task, firing->task->last,
		     firing->time - firing->duration, firing->time);
	return add(stalls, PURPOSE_TRIGGER);
}

static int compare_stalls(const void *left, const void *right)
{
	const struct stall *a = left, *b = right;

	if (a->weight != b->weight)
		return a->weight < b->weight ? 1 : -1;
	return a->merit != b->merit ? (a->merit < b->merit) - (a->merit > b->merit) :
				      cmp_int(a->chain->from, b->chain->from);
}

/* Reads a whole recording, and explains its waits. @stalls is to be released even on failure. */
int stalls_find(struct stalls *stalls, struct pass *pass, struct error *error)
{
	const struct event *event;
	int got, err;

	stalls->scratch = malloc(sizeof(*stalls->scratch));
	if (history_init(&stalls->history, pass) || !stalls->scratch)
		return error_no_memory(error);
	while ((got = pass_next(pass, &event, error)) > 0) {
		err = history_see(&stalls->history, event) ?: examine_firing(stalls, event);
		if (!err && stalls->has_at && event->has_duration && event->duration)
			err = examine_call(stalls, event);
		if (err || examine_up_to(stalls, LAG) || stalls->history.out_of_memory)
			return error_no_memory(error);
	}
	if (got)
		return got;
	if (history_finish(&stalls->history) || examine_up_to(stalls, 0))
		return error_no_memory(error);
	if (stalls->firing.task)
		stalls->firing.task = history_task_at(&stalls->history, stalls->firing.task,
						      stalls->firing.time);
	map_sort(&stalls->groups, compare_stalls);
	return 0;
}

void stalls_release(struct stalls *stalls)
{
	map_for_each(struct stall, stall, &stalls->groups)
		free(stall->chain);
	map_release(&stalls->groups);
	free(stalls->scratch);
	history_release(&stalls->history);
}
