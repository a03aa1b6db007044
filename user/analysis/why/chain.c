// SPDX-License-Identifier: GPL-2.0-only
/* Following wake-ups backwards, and locks to their holders. No task comes twice in a chain. */
#include <sys/param.h>

#include "analysis/why/consumers.h"
#include "analysis/why/ending.h"
#include "analysis/why/work.h"
#include "base/units.h"

/* What a walk may cost: so many segments, and more for a longer time. */
#define BUDGET_LEAST 256
#define BUDGET_NS (20 * NSEC_PER_USEC)
/* Shorter delays are too many to look into. */
#define WORTH_NS (200 * NSEC_PER_USEC)

struct walk {
	struct chain *chain;
	const struct history *history;
	uint64_t budget; /* the segments that may yet be looked at */
	struct step steps[CHAIN_STEPS];
	size_t step_count;
};

/* A task whose time is being gone through, backwards. */
struct visit {
	struct step *parent; /* the step that it is on behalf of, or NULL */
	struct task_history *task;
	uint64_t id; /* of its next segment to look at */
	uint64_t from;
	uint64_t to; /* the end of what is left */
	bool is_serving; /* what is awaited of it is an answer */
	struct wake_cause giver; /* if so, who last gave it something to do */
	const struct segment *later; /* the last wait taken that is no retry */
	const struct release *release; /* how far the holders of its present wait have been found */
	const struct visit *outer;
};

/*
 * Returns the end of the first part of a time on a queue for which no other task is to blame, and
 * sets @cause to what that part went to. A CPU that goes idle has nothing that it may run, so those
 * that ran there before it did so kept nothing from the task.
 */
static uint64_t unheld_until(const struct history *history, const struct segment *queued,
			     uint64_t from, uint64_t to, enum cause *cause)
{
	struct time_range time;
	const struct time_slice *slice;
	struct slice_walk walk;

	*cause = queued->is_throttled ? CAUSE_THROTTLED : CAUSE_QUEUED;
	if (queued->is_throttled)
		return to;
	if (to - from < WORTH_NS)
		return from;
	walk = history_walk_slices(history, queued->stream, from, to);
	while ((slice = history_next_slice(&walk, &time))) {
		if (slice->task && slice->task->tid)
			continue;
		*cause = slice->task && slice->from >= queued->object ? CAUSE_THROTTLED :
									CAUSE_WAKING;
		return time.to;
	}
	return from;
}

/* With no room left, the least of the others makes way. */
static void add_holder(struct chain *chain, const struct task_history *task, uint64_t ns)
{
	size_t i = 0;

	while (i < chain->holder_count && chain->holders[i].task != task)
		i++;
	if (i == CHAIN_HOLDERS && chain->holders[i - 1].ns > ns)
		return;
	if (i == chain->holder_count) {
		i = i < CHAIN_HOLDERS ? chain->holder_count++ : i - 1;
		chain->holders[i].ns = 0;
	}
	ns += chain->holders[i].ns;
	for (; i && chain->holders[i - 1].ns < ns; i--)
		chain->holders[i] = chain->holders[i - 1];
	chain->holders[i] = (struct holder){ task, ns };
}

/* Shares the time of the chain's end, if that was queued, among those that ran in its place. */
static void find_holders(struct chain *chain, const struct history *history, uint32_t step)
{
	chain->holder_count = 0;
	for (size_t i = 0; chain_end(chain)->cause == CAUSE_QUEUED && i < chain->piece_count; i++) {
		const struct piece *piece = &chain->pieces[i];
		struct time_range time;
		const struct time_slice *slice;
		struct slice_walk walk;

		if (piece->step != step)
			continue;
		walk = history_walk_slices(history, piece->stream, piece->from, piece->to);
		while ((slice = history_next_slice(&walk, &time)))
			if (slice->task && slice->task->tid && slice->task != piece->task)
				add_holder(chain, slice->task, time.to - time.from);
	}
}

static void find_idle_cpu(struct chain *chain, const struct history *history,
			  const struct segment *queued)
{
	for (size_t stream = 0; stream < history->pass->source->stream_count; stream++) {
		struct slice_walk walk = history_walk_slices(history, stream, queued->from,
							     queued->to);
		struct time_range time;
		const struct time_slice *slice;
		uint64_t ns = 0;

		while (stream != queued->stream && (slice = history_next_slice(&walk, &time)))
			ns += !slice->task || slice->task->tid ? 0 : time.to - time.from;
		if (ns > chain->idle_ns) {
			chain->idle_ns = ns;
			chain->idle_stream = stream;
		}
	}
}

/* Moves the shortest part into "the rest", and returns its place. */
static struct part *make_room(struct chain *chain)
{
	struct part *rest = chain->parts, *least = rest + 1;

	for (struct part *part = least; part < chain->parts + CHAIN_PARTS; part++)
		if (part->ns < least->ns)
			least = part;
	rest->ns += least->ns;
	return least;
}

static void add_part(struct chain *chain, const struct task_history *task, enum cause cause,
		     uint64_t ns)
{
	struct part *part = chain->parts, *end = part + chain->part_count;

	if (cause == CAUSE_UNKNOWN || cause == CAUSE_GAP || cause == CAUSE_SUSPENDED)
		task = NULL;
	while (part < end && (part->task != task || part->cause != cause))
		part++;
	if (part == end && chain->part_count < CHAIN_PARTS) {
		chain->parts[chain->part_count++] = (struct part){ task, cause, 0 };
	} else if (part == end) {
		part = make_room(chain);
		*part = (struct part){ task, cause, 0 };
	}
	part->ns += ns;
}

static bool is_step_of(const struct step *step, const struct step *parent,
		       const struct segment *segment, enum cause cause)
{
	const struct segment *known = &step->longest;

	return step->parent == parent && step->cause == cause && known->task == segment->task &&
	       (segment->state != THREAD_BLOCKED ||
		(known->syscall == segment->syscall && known->object == segment->object));
}

/* Gives a visit's time from @from on to a step, and returns that if there is room. */
static struct step *take(struct walk *walk, struct visit *visit, const struct segment *segment,
			 enum cause cause, uint64_t from)
{
	struct step *step = walk->steps, *end = step + walk->step_count;
	struct chain *chain = walk->chain;
	uint64_t to = visit->to;

	visit->to = from;
	while (step < end && !is_step_of(step, visit->parent, segment, cause))
		step++;
	if (step == end && walk->step_count == CHAIN_STEPS) {
		add_part(chain, NULL, CAUSE_UNKNOWN, to - from);
		return NULL;
	}
	if (step == end)
		walk->steps[walk->step_count++] =
			(struct step){ .parent = visit->parent, .span.to = to, .cause = cause };
	step->span.from = from;
	if (to - from >= step->longest.to - step->longest.from) {
		step->longest = *segment;
		step->longest.from = from;
		step->longest.to = to;
		step->uncut_to = segment->to;
	}
	step->ns += to - from;
	/* The two sides of a suspend are one sleep, and so is one that was taken up again. */
	step->count += segment->state != THREAD_BLOCKED ||
		       (segment->to != step->woken && !(segment->goes_on && step->count));
	if (segment->state == THREAD_BLOCKED)
		step->woken = segment->to;
	if (cause != CAUSE_TASK)
		add_part(chain, segment->task, cause, to - from);
	if (chain->piece_count < CHAIN_PIECES)
		chain->pieces[chain->piece_count++] = (struct piece){
			.task = segment->task,
			.waker = cause == CAUSE_TASK ? segment->waking.by : NULL,
			.from = from,
			.to = to,
			.step = step - walk->steps,
			.stream = segment->stream,
			.state = segment->state,
			.cause = cause,
		};
	return step;
}

static void take_plain(struct walk *walk, struct visit *visit, enum cause cause, uint64_t from)
{
	struct segment segment = {
		.task = visit->task,
		.state = cause == CAUSE_RUNNING ? THREAD_RUNNING : THREAD_UNKNOWN,
	};

	take(walk, visit, &segment, cause, from);
}

static void take_queued(struct walk *walk, struct visit *visit, const struct segment *segment,
			uint64_t from)
{
	enum cause cause;
	uint64_t held = unheld_until(walk->history, segment, from, visit->to, &cause);

	if (held < visit->to)
		take(walk, visit, segment, CAUSE_QUEUED, held);
	if (held > from)
		take(walk, visit, segment, cause, from);
}

/*
 * A contended lock is held, up to each of its releases, by the task that makes that. Says in @wait
 * who held it just before @to, and since when. Otherwise the waker stands, for the whole wait.
 */
static void find_holder(const struct history *history, struct visit *visit, struct segment *wait)
{
	const struct release *release = history_lock_release(history, wait->release), *before;

	if (visit->release)
		release = visit->release;
	else if (release && wait->waking.cause != CAUSE_NEVER &&
		 (wait->goes_on || wait->waking.cause != CAUSE_TASK))
		/* One that timed out waited for whoever released it next. */
		release = history_lock_release(history, release->next);
	else if (release && release->task != wait->waking.by)
		return;
	if (!release)
		return;
	while ((before = history_lock_release(history, release->previous)) &&
	       before->time >= visit->to)
		release = before;
	if (!release->task || release->task == wait->task)
		return;
	visit->release = release;
	wait->waking = (struct wake_cause){ release->task, release->last, .cause = CAUSE_TASK };
	if (before)
		wait->from = MAX(wait->from, before->time);
}

/* A wait in the midst of work that timed out, and began again, was for whoever ended that. */
static void pass_over_timeout(struct visit *visit, const struct segment *segment,
			      struct segment *part)
{
	const struct segment *later = visit->later;

	if (later && later->waking.cause == CAUSE_TASK && part->waking.cause == CAUSE_TIMER &&
	    part->purpose == PURPOSE_EVENT && !part->is_idle && part->stack &&
	    frames_of_user(part->stack) == frames_of_user(later->stack))
		part->waking = later->waking;
	else
		visit->later = segment;
}

static bool is_visited(const struct visit *visit, const struct task_history *task)
{
	while (visit && visit->task != task)
		visit = visit->outer;
	return visit;
}

static bool take_blocked(struct walk *walk, struct visit *visit, struct visit *next,
			 const struct segment *wait, uint64_t from)
{
	const struct wake_cause *waking = &wait->waking;
	const bool leads_back = is_visited(visit, waking->by);
	const bool is_awaited = waking->cause == CAUSE_NEVER && waking->by && !leads_back &&
				(!waking->by->has_exited || waking->by->unended);
	const bool passes_on = visit->is_serving && segment_is_resting(wait);
	const uint64_t to = visit->to;

	if (wait->purpose == PURPOSE_STOP) {
		take(walk, visit, wait, CAUSE_STOPPED, from);
	} else if (waking->cause != CAUSE_TASK && !is_awaited) {
		take(walk, visit, wait, waking->cause, from);
	} else if (leads_back && wait->state == THREAD_RUNNING) {
		take(walk, visit, wait, CAUSE_RUNNING, from);
	} else if (leads_back || !next) {
		take(walk, visit, wait, CAUSE_UNKNOWN, from);
	} else {
		*next = (struct visit){
			.parent = take(walk, visit, wait, CAUSE_TASK, from),
			.task = waking->by,
			.id = is_awaited ? waking->by->last : waking->by_last,
			.from = from,
			.to = to,
			.is_serving = passes_on || wait->purpose == PURPOSE_REPLY,
			.outer = visit,
		};
		return next->parent;
	}
	return false;
}

/* Takes the next part of a visit's time. Returns true if that leads to another, which is @next. */
static bool advance(struct walk *walk, struct visit *visit, struct visit *next)
{
	const struct segment *segment = history_segment(walk->history, visit->id);
	uint64_t start, from, to = visit->to;
	const struct suspend *suspend = hotplug_suspend_before(pass_hotplug(walk->history->pass),
							       to);
	const uint64_t least = MAX(visit->from, suspend ? suspend->to : 0);
	struct segment part;
	bool is_running;

	if (!segment || !walk->budget) {
		take_plain(walk, visit, CAUSE_UNKNOWN, visit->from);
		return false;
	}
	walk->budget--;
	if (suspend && suspend->to >= to) {
		take_plain(walk, visit, CAUSE_SUSPENDED, MAX(visit->from, suspend->from));
		return false;
	}
	is_running = segment->to < to;
	part = *segment;
	if (!is_running && part.from < to && part.purpose == PURPOSE_LOCK)
		find_holder(walk->history, visit, &part);
	if (!is_running && part.state == THREAD_BLOCKED)
		pass_over_timeout(visit, segment, &part);
	/* An event loop's earlier wake-ups were for others. It waited for what let it answer. */
	if (!is_running && visit->is_serving && segment_is_resting(&part) && part.from < part.to) {
		if (!visit->giver.cause)
			visit->giver = part.waking;
		if (visit->giver.cause == CAUSE_TASK)
			part.waking = visit->giver;
	}
	start = is_running ? part.to : part.from;
	/* A segment that began before a suspend, or under another holder, has more to give. */
	if (!is_running && start >= least && start == segment->from) {
		visit->id = segment->previous;
		visit->release = NULL;
	}
	if (start >= to)
		return false;
	from = MAX(start, least);

	if (history_has_gap(walk->history, from, to))
		take_plain(walk, visit, CAUSE_GAP, visit->from);
	else if (is_running || part.state == THREAD_UNKNOWN)
		take_plain(walk, visit, is_running ? CAUSE_RUNNING : CAUSE_UNKNOWN, from);
	else if (part.state == THREAD_RUNNABLE)
		take_queued(walk, visit, segment, from);
	else
		return take_blocked(walk, visit, next, &part, from);
	return false;
}

/* Tasks that take turns at one futex treat it as a lock, whatever it was made as. */
static bool is_same_lock(const struct segment *a, const struct segment *b)
{
	if (a->purpose != b->purpose || a->state != THREAD_BLOCKED)
		return false;
	if (a->has_lock && b->has_lock)
		return a->object == b->object;
	if (a->purpose == PURPOSE_KERNEL_LOCK)
		return frames_name(frames_of_wait(a->stack)) ==
		       frames_name(frames_of_wait(b->stack));
	if (a->purpose == PURPOSE_EVENT)
		return a->channel && !a->has_fd && a->channel == b->channel;
	return a->purpose == PURPOSE_LOCK && a->syscall == b->syscall &&
	       (a->has_fd ? a->file == b->file : a->object == b->object);
}

static int compare_parts(const void *left, const void *right)
{
	return cmp_int(((const struct part *)right)->ns, ((const struct part *)left)->ns);
}

/* The longest end of the longest part, or failing that of any. */
static const struct step *choose_end(const struct walk *walk)
{
	const struct part *part = walk->chain->parts;
	const struct step *best = walk->steps;
	bool has_match = false;

	for (const struct step *step = walk->steps; step < walk->steps + walk->step_count; step++) {
		bool matches = step->cause == part->cause &&
			       (!part->task || step->longest.task == part->task);

		if (step->cause == CAUSE_TASK || matches < has_match)
			continue;
		if (matches > has_match || best->cause == CAUSE_TASK || step->ns > best->ns)
			best = step;
		has_match = matches;
	}
	return best;
}

/* Explains a time of a task, which is not empty, but for the details. */
void chain_follow(struct chain *chain, const struct history *history, const struct episode *episode)
{
	const bool is_serving = episode->purpose == PURPOSE_REQUEST;
	struct visit visits[CHAIN_DEPTH], *visit = visits;
	const struct step *end, *step;
	static struct walk walk;
	size_t hop;

	walk.chain = chain;
	walk.history = history;
	walk.budget = BUDGET_LEAST + (episode->to - episode->from) / BUDGET_NS;
	walk.step_count = 0;
	chain->from = episode->from;
	chain->to = episode->to;
	chain->parts[0] = (struct part){ NULL, CAUSES, 0 };
	chain->part_count = 1;
	chain->piece_count = 0;
	*visit = (struct visit){ NULL,		episode->task, episode->last,
				 episode->from, episode->to,   .is_serving = is_serving };
	while (visit > visits || visit->to > visit->from) {
		if (visit->to == visit->from)
			visit--;
		else
			visit += advance(&walk, visit,
					 visit < visits + CHAIN_DEPTH - 1 ? visit + 1 : NULL);
	}
	qsort(chain->parts, chain->part_count, sizeof(*chain->parts), compare_parts);
	while (!chain->parts[chain->part_count - 1].ns)
		chain->part_count--;

	end = choose_end(&walk);
	for (hop = 0, step = end; step; step = step->parent)
		hop++;
	chain->hop_count = hop;
	for (step = end; step; step = step->parent) {
		chain->hops[--hop] = *step;
		chain->hops[hop].is_folded = step != end && step->parent &&
					     is_same_lock(&step->longest, &step->parent->longest);
	}
	ending_settle(chain, history, episode);
	find_holders(chain, history, end - walk.steps);
	ending_find_unyielding(chain, history);
	work_name_hops(chain, history);
}

/* Adds what is too dear to find for every chain, and is needed only for those that are shown. */
void chain_add_details(struct chain *chain, const struct history *history)
{
	const struct step *end = chain_end(chain);

	consumers_find(chain, history);
	chain->idle_ns = 0;
	if (end->longest.state == THREAD_RUNNABLE)
		find_idle_cpu(chain, history, &end->longest);
	if (chain->holder_count && !chain->unyielding)
		chain->holder_stack = ending_stack(history, chain->holders->task, end->span, false);
}

bool chain_is_for_disk(const struct chain *chain)
{
	const struct step *end = chain_end(chain);
	const char *source = end->longest.waking.source;

	if (end->cause != CAUSE_INTERRUPT && end->cause != CAUSE_TIMER)
		return false;
	if (end->cause == CAUSE_INTERRUPT && end->longest.waking.is_completion)
		return true;
	if (end->cause == CAUSE_INTERRUPT && source && !strcmp(source, "BLOCK"))
		return true;
	for (const struct stack_node *node = end->longest.stack; node && node->function;
	     node = node->parent)
		if (!strncmp(node->function->name, "io_schedule", strlen("io_schedule")))
			return true;
	return false;
}

/* How long the recording's own reader ran meanwhile, on any CPU. */
uint64_t chain_recorder_time(const struct chain *chain, const struct history *history)
{
	uint64_t ns = 0;

	for (size_t stream = 0; stream < history->pass->source->stream_count; stream++) {
		struct slice_walk walk = history_walk_slices(history, stream, chain->from,
							     chain->to);
		const struct time_slice *slice;
		struct time_range time;

		while ((slice = history_next_slice(&walk, &time)))
			ns += history_is_recorder(slice->task) ? time.to - time.from : 0;
	}
	return ns;
}

static void date(struct history *history, const struct task_history **task, uint64_t time)
{
	const struct task_history *copy = *task ? history_task_at(history, *task, time) : NULL;

	history->out_of_memory |= *task && !copy;
	*task = copy ?: *task;
}

/* Comes last: puts for each task a copy with the name and the policy that it had at the time. */
void chain_date(struct chain *chain, struct history *history)
{
	for (size_t i = 0; i < chain->hop_count; i++) {
		struct segment *longest = &chain->hops[i].longest;

		date(history, (const struct task_history **)&longest->task, chain->to);
		date(history, (const struct task_history **)&longest->waking.by, chain->to);
	}
	date(history, &chain->consumer.task, chain->to);
	for (size_t i = 0; i < chain->part_count; i++)
		date(history, &chain->parts[i].task, chain->to);
	for (size_t i = 0; i < chain->holder_count; i++)
		date(history, &chain->holders[i].task, chain->to);
	for (size_t i = 0; i < chain->piece_count; i++) {
		date(history, &chain->pieces[i].task, chain->to);
		date(history, &chain->pieces[i].waker, chain->to);
	}
}
