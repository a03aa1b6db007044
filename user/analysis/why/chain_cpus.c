// SPDX-License-Identifier: GPL-2.0-only
/* Why a task that could run did not: who had its CPU, and what the other CPUs did. */
#include "analysis/why/chain.h"
#include "base/units.h"

/* Shorter delays are too many to look into, and longer ones are looked into this far. */
#define WORTH_NS (200 * NSEC_PER_USEC)
#define SLICES_MAX 4096

/* Goes backwards through the slices of a CPU that overlap a time. */
struct slice_walk {
	const struct history *history;
	size_t stream;
	uint64_t from;
	uint64_t to;
	uint64_t next;
	size_t left;
};

static struct slice_walk walk_slices(const struct history *history, size_t stream, uint64_t from,
				     uint64_t to)
{
	struct slice_walk walk = { history, stream, from, to, 0, 0 };
	uint64_t count = history->cpus[stream].slice_count;

	if (history_find_slice(history, stream, to, &walk.next))
		walk.left = walk.next + 1 -
			    (count > history->slices_kept ? count - history->slices_kept : 0);
	if (walk.left > SLICES_MAX)
		walk.left = SLICES_MAX;
	return walk;
}

/* Returns the next slice and sets @time to its overlap, or returns NULL. */
static const struct time_slice *next_slice(struct slice_walk *walk, struct time_range *time)
{
	const struct time_slice *slice;

	if (!walk->left || walk->to <= walk->from)
		return NULL;
	walk->left--;
	slice = history_slice(walk->history, walk->stream, walk->next--);
	*time = (struct time_range){ slice->from > walk->from ? slice->from : walk->from,
				     walk->to };
	walk->to = time->from;
	return slice;
}

/**
 * chain_unheld_until() - find the part of a time on a queue for which no other task is to blame
 * @history: the past
 * @queued: the segment
 * @from: the start of the time, within the segment
 * @to: its end
 * @cause: set to what that part went to
 *
 * A CPU that goes idle has nothing that it may run. So those that ran there before it did so kept
 * nothing from the task.
 *
 * Return: the end of that part, which starts at @from and may be empty.
 */
uint64_t chain_unheld_until(const struct history *history, const struct segment *queued,
			    uint64_t from, uint64_t to, enum cause *cause)
{
	struct time_range time;
	const struct time_slice *slice;
	struct slice_walk walk;

	*cause = CAUSE_QUEUED;
	if (to - from < WORTH_NS)
		return from;
	walk = walk_slices(history, queued->stream, from, to);
	while ((slice = next_slice(&walk, &time))) {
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
void chain_find_holders(struct chain *chain, const struct history *history, uint32_t step)
{
	chain->holder_count = 0;
	for (size_t i = 0; chain_end(chain)->cause == CAUSE_QUEUED && i < chain->piece_count; i++) {
		const struct piece *piece = &chain->pieces[i];
		struct time_range time;
		const struct time_slice *slice;
		struct slice_walk walk;

		if (piece->step != step)
			continue;
		walk = walk_slices(history, piece->stream, piece->from, piece->to);
		while ((slice = next_slice(&walk, &time)))
			if (slice->task && slice->task->tid && slice->task != piece->task)
				add_holder(chain, slice->task, time.to - time.from);
	}
}

static void find_idle_cpu(struct chain *chain, const struct history *history,
			  const struct segment *queued)
{
	for (size_t stream = 0; stream < history->pass->source->stream_count; stream++) {
		struct slice_walk walk = walk_slices(history, stream, queued->from, queued->to);
		struct time_range time;
		const struct time_slice *slice;
		uint64_t ns = 0;

		while (stream != queued->stream && (slice = next_slice(&walk, &time)))
			ns += !slice->task || slice->task->tid ? 0 : time.to - time.from;
		if (ns > chain->idle_ns) {
			chain->idle_ns = ns;
			chain->idle_stream = stream;
		}
	}
}

/* Adds what is too dear to find for every chain, and is needed only for those that are shown. */
void chain_add_details(struct chain *chain, const struct history *history)
{
	struct step *end = &chain->hops[chain->hop_count - 1];
	struct segment *longest = &end->longest;

	chain->idle_ns = 0;
	chain->holder_stack = NULL;
	if (end->cause == CAUSE_RUNNING)
		longest->stack = history_usual_stack(history, longest->task, chain->from,
						     chain->to);
	if (longest->activity == ACTIVITY_QUEUED)
		find_idle_cpu(chain, history, longest);
	if (chain->holder_count)
		chain->holder_stack = history_usual_stack(history, chain->holders->task,
							  longest->from, longest->to);
}
