// SPDX-License-Identifier: GPL-2.0-only
/* Why a task that could run did not: who had its CPU, and what the other CPUs did. */
#include "analysis/why/chain.h"
#include "base/units.h"

/* Shorter delays are too many to look into, and longer ones are looked into this far. */
#define WORTH_NS (200 * NSEC_PER_USEC)
#define TURNS_MAX 4096

/* Goes backwards through the turns of a CPU that overlap a time. */
struct turn_walk {
	const struct history *history;
	size_t stream;
	uint64_t from;
	uint64_t to;
	uint64_t next;
	size_t left;
};

static struct turn_walk walk_turns(const struct history *history, size_t stream, uint64_t from,
				   uint64_t to)
{
	struct turn_walk walk = { history, stream, from, to, 0, 0 };
	uint64_t count = history->cpus[stream].turn_count;

	if (history_find_turn(history, stream, to, &walk.next))
		walk.left = walk.next + 1 -
			    (count > history->turns_kept ? count - history->turns_kept : 0);
	if (walk.left > TURNS_MAX)
		walk.left = TURNS_MAX;
	return walk;
}

/* Returns the next turn and sets @time to its overlap, or returns NULL. */
static const struct turn *next_turn(struct turn_walk *walk, struct span_of_time *time)
{
	const struct turn *turn;

	if (!walk->left || walk->to <= walk->from)
		return NULL;
	walk->left--;
	turn = history_turn(walk->history, walk->stream, walk->next--);
	*time = (struct span_of_time){ turn->from > walk->from ? turn->from : walk->from,
				       walk->to };
	walk->to = time->from;
	return turn;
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
	struct span_of_time time;
	const struct turn *turn;
	struct turn_walk walk;

	*cause = CAUSE_QUEUED;
	if (to - from < WORTH_NS)
		return from;
	walk = walk_turns(history, queued->stream, from, to);
	while ((turn = next_turn(&walk, &time))) {
		if (turn->actor && turn->actor->tid)
			continue;
		*cause = turn->actor && turn->from >= queued->object ? CAUSE_THROTTLED :
								       CAUSE_WAKING;
		return time.to;
	}
	return from;
}

/* With no room left, the least of the others makes way. */
static void add_holder(struct chain *chain, const struct actor *actor, uint64_t ns)
{
	size_t i = 0;

	while (i < chain->holder_count && chain->holders[i].actor != actor)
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
	chain->holders[i] = (struct holder){ actor, ns };
}

/* Shares the time of the chain's end, if that was queued, among those that ran in its place. */
void chain_find_holders(struct chain *chain, const struct history *history, uint32_t step)
{
	chain->holder_count = 0;
	for (size_t i = 0; chain_end(chain)->cause == CAUSE_QUEUED && i < chain->piece_count; i++) {
		const struct piece *piece = &chain->pieces[i];
		struct span_of_time time;
		const struct turn *turn;
		struct turn_walk walk;

		if (piece->step != step)
			continue;
		walk = walk_turns(history, piece->stream, piece->from, piece->to);
		while ((turn = next_turn(&walk, &time)))
			if (turn->actor && turn->actor->tid && turn->actor != piece->actor)
				add_holder(chain, turn->actor, time.to - time.from);
	}
}

static void find_idle_cpu(struct chain *chain, const struct history *history,
			  const struct segment *queued)
{
	for (size_t stream = 0; stream < history->pass->source->stream_count; stream++) {
		struct turn_walk walk = walk_turns(history, stream, queued->from, queued->to);
		struct span_of_time time;
		const struct turn *turn;
		uint64_t ns = 0;

		while (stream != queued->stream && (turn = next_turn(&walk, &time)))
			ns += !turn->actor || turn->actor->tid ? 0 : time.to - time.from;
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
		longest->stack = history_usual_stack(history, longest->actor, chain->from,
						     chain->to);
	if (longest->activity == ACTIVITY_QUEUED)
		find_idle_cpu(chain, history, longest);
	if (chain->holder_count)
		chain->holder_stack = history_usual_stack(history, chain->holders->actor,
							  longest->from, longest->to);
}
