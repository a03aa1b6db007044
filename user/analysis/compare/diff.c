// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "analysis/compare/diff.h"
#include "analysis/pass.h"

static int read_side(struct diff_side *side, struct error *error)
{
	struct pass *pass = &side->pass;
	const struct event *event;
	int err;

	if (statistics_init(&side->statistics, pass, STATISTICS_ALL) ||
	    offcpu_init(&side->offcpu, pass))
		return error_no_memory(error);
	while ((err = pass_next(pass, &event, error)) > 0) {
		if (statistics_see(&side->statistics, event) ||
		    offcpu_see(&side->offcpu, pass, event))
			return error_no_memory(error);
		err = profile_see(&side->profile, pass, event, error);
		if (err)
			return err;
	}
	if (err)
		return err;
	if (statistics_finish(&side->statistics) || offcpu_finish(&side->offcpu, pass))
		return error_no_memory(error);
	side->length = window_length(pass);
	return 0;
}

/* The stacks of DIFF_PROFILE or DIFF_OFFCPU; NULL if the recording has none. */
const struct stack_tree *diff_tree(const struct diff_side *side, enum diff_part part)
{
	const struct profile *profile = &side->profile;

	if (part == DIFF_OFFCPU)
		return pass_has_waits(&side->pass) ? &side->offcpu.tree : NULL;
	return profile->count && profile->counters[0]->is_clock ? &profile->counters[0]->tree :
								  NULL;
}

/* Whether a recording has the events for a part, whatever the filters make of them. */
bool diff_side_has(const struct diff_side *side, enum diff_part part)
{
	if (part == DIFF_LATENCIES)
		return true;
	if (part == DIFF_TASKS)
		return side->pass.counts[EVENT_SWITCH];
	return diff_tree(side, part);
}

static struct change *get_change(struct diff *diff, enum diff_part part, const char *name,
				 enum thread_state state)
{
	const struct change wanted = { .key = { stack_tree_task(&diff->names, name), state } };

	if (!wanted.key.name)
		return NULL;
	return map_get_row(&diff->changes[part], struct change, &wanted.key);
}

static int add_latencies(struct diff *diff, enum diff_when when)
{
	const struct latencies *latencies = &diff->sides[when].statistics.latencies;

	for (size_t i = 0; i < latencies->count; i++) {
		const struct latency *row = latencies->rows[i];
		struct change *change = get_change(diff, DIFF_LATENCIES, row->full_name, 0);

		if (!change)
			return -ENOMEM;
		change->ns[when] = row->histogram.total;
		change->counts[when] = row->histogram.count;
		change->histograms[when] = &row->histogram;
	}
	return 0;
}

static bool has_targets(const struct diff_side *side)
{
	const struct threads *threads = &side->statistics.threads;

	for (size_t i = 0; i < threads->count; i++)
		if (threads->rows[i]->is_target)
			return true;
	return false;
}

/* Bystanders sleep for as long as a recording lasts, which is no news unless they are asked for. */
static bool is_bystander(const struct thread *thread, const struct filter *filter, bool is_narrow)
{
	if (filter->pids.count || filter->tids.count || filter->comms.count)
		return false;
	return thread->is_kernel || (is_narrow && !thread->is_target);
}

static int add_tasks(struct diff *diff, enum diff_when when)
{
	const struct threads *threads = &diff->sides[when].statistics.threads;
	const struct filter *filter = diff->sides[when].pass.filter.filter;
	const bool is_narrow = has_targets(&diff->sides[DIFF_BEFORE]) &&
			       has_targets(&diff->sides[DIFF_AFTER]);

	for (size_t i = 0; i < threads->count; i++) {
		const struct thread *thread = threads->rows[i];

		for (int state = THREAD_RUNNING; state < THREAD_STATES; state++) {
			struct change *change;

			if (state == THREAD_BLOCKED && is_bystander(thread, filter, is_narrow))
				continue;
			change = get_change(diff, DIFF_TASKS, *thread->comm ? thread->comm : NULL,
					    state);
			if (!change)
				return -ENOMEM;
			change->ns[when] += thread->ns[state];
			change->counts[when]++;
		}
	}
	return 0;
}

/* All waits end in the same few functions of the kernel and the C library; name who called them. */
static const struct stack_node *find_waiter(const struct stack_node *innermost)
{
	static const char *const libraries[] = { "libc.", "libc-", "libpthread", "ld-musl" };

	for (const struct stack_node *node = innermost; node->function; node = node->parent) {
		const char *file = basename(node->function->file);
		bool is_own = node->function->kind == FRAME_KIND_USER;

		for (size_t i = 0; i < ARRAY_SIZE(libraries); i++)
			is_own &= strncmp(file, libraries[i], strlen(libraries[i])) != 0;
		if (is_own)
			return node;
	}
	return innermost;
}

static int add_functions(struct diff *diff, enum diff_when when, enum diff_part part)
{
	const struct stack_tree *tree = diff_tree(&diff->sides[when], part);

	map_for_each(const struct stack_node, node, &tree->nodes) {
		const struct stack_node *named;
		struct change *change;

		if (!node->count)
			continue;
		named = part == DIFF_OFFCPU ? find_waiter(node) : node;
		change = get_change(diff, part,
				    named->function->kind == FRAME_KIND_TASK ?
					    NULL :
					    named->function->name,
				    0);
		if (!change)
			return -ENOMEM;
		change->ns[when] += node->self;
		change->counts[when] += node->count;
	}
	return 0;
}

static int add_side(struct diff *diff, enum diff_when when, enum diff_part part)
{
	if (part == DIFF_LATENCIES)
		return add_latencies(diff, when);
	return part == DIFF_TASKS ? add_tasks(diff, when) : add_functions(diff, when, part);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

/* What a total of the first recording would come to, at the same rate, in the second. */
uint64_t diff_scaled(const struct diff *diff, uint64_t before)
{
	const uint64_t from = diff->sides[DIFF_BEFORE].length, to = diff->sides[DIFF_AFTER].length;

	return from && to ? MIN((__uint128_t)before * to / from, UINT64_MAX) : before;
}

/*
 * The part of a change that the recordings' lengths cannot explain. The same work gives the same
 * total, however long it took; a steady load gives the same rate; anything between may be either.
 */
uint64_t diff_excess(const struct diff *diff, const uint64_t ns[DIFF_SIDES])
{
	const uint64_t before = ns[DIFF_BEFORE], after = ns[DIFF_AFTER];
	const uint64_t scaled = diff_scaled(diff, before);

	if (after >= MIN(before, scaled) && after <= MAX(before, scaled))
		return 0;
	return MIN(distance(after, before), distance(after, scaled));
}

/* Calls that each take longer are a change, even if they lengthen the recording to match. */
static uint64_t weigh(const struct diff *diff, const struct change *change)
{
	const uint64_t *ns = change->ns, *counts = change->counts;
	const uint64_t excess = diff_excess(diff, ns);
	const uint64_t shared = MIN(counts[DIFF_BEFORE], counts[DIFF_AFTER]);

	if (!change->histograms[DIFF_BEFORE] || !change->histograms[DIFF_AFTER])
		return excess;
	return MAX(excess, shared * distance(ns[DIFF_BEFORE] / counts[DIFF_BEFORE],
					     ns[DIFF_AFTER] / counts[DIFF_AFTER]));
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left, *b = right;
	const uint64_t size_a = distance(a->ns[DIFF_BEFORE], a->ns[DIFF_AFTER]);
	const uint64_t size_b = distance(b->ns[DIFF_BEFORE], b->ns[DIFF_AFTER]);

	if (a->weight != b->weight)
		return cmp_int(b->weight, a->weight);
	return cmp_int(size_b, size_a) ?: strcmp(change_name(a), change_name(b));
}

static int compare_part(struct diff *diff, enum diff_part part)
{
	struct map *changes = &diff->changes[part];

	if (!diff_has(diff, part))
		return 0;
	if (add_side(diff, DIFF_BEFORE, part) || add_side(diff, DIFF_AFTER, part))
		return -ENOMEM;
	map_for_each(struct change, change, changes)
		change->weight = weigh(diff, change);
	map_sort(changes, compare_changes);
	return 0;
}

/* @filter must outlive @diff, which is to be released even on failure. */
int diff_read(struct diff *diff, const char *const paths[DIFF_SIDES], const struct filter *filter,
	      struct error *error)
{
	int err = 0;

	*diff = (struct diff){};
	for (int when = 0; when < DIFF_SIDES && !err; when++) {
		err = pass_open(&diff->sides[when].pass, paths[when], filter, error);
		diff->sides[when].is_open = !err;
	}
	for (int when = 0; when < DIFF_SIDES && !err; when++)
		err = read_side(&diff->sides[when], error);
	for (int part = 0; part < DIFF_PARTS && !err; part++)
		if (compare_part(diff, part))
			return error_no_memory(error);
	return err;
}

void diff_release(struct diff *diff)
{
	for (int part = 0; part < DIFF_PARTS; part++)
		map_release(&diff->changes[part]);
	stack_tree_release(&diff->names);
	for (struct diff_side *side = diff->sides; side < diff->sides + DIFF_SIDES; side++) {
		if (!side->is_open)
			continue;
		offcpu_release(&side->offcpu);
		profile_release(&side->profile);
		statistics_release(&side->statistics);
		pass_close(&side->pass);
	}
}
