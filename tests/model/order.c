// SPDX-License-Identifier: GPL-2.0-only
/*
 * The CPUs run one after the other, and each load takes any value that the other stores. Whether
 * such a run can happen is decided afterwards, by the rules of the kernel's memory model for marked
 * accesses and barriers; tools/memory-model/Documentation/explanation.txt explains their terms.
 * Dependencies order nothing here, which only allows more.
 */
#include <stdio.h>

#include "herd.h"
#include "order.h"

#define ACCESSES 192
#define INITIAL (-1)

/* Bit j of row i says that access i is related to access j. */
struct relation {
	u64 rows[64];
};

struct stores {
	struct access all[ACCESSES];
	int count;
};

static struct search *search;
static struct memory initial;
static struct access trace[ACCESSES];
static int count;

/* The writer runs first, so it goes by what the other CPU has stored in any run so far. */
static struct stores stores[2];
static bool has_learnt;

void order_forget(void)
{
	stores[OTHER].count = 0;
}

void order_begin(struct search *chosen)
{
	search = chosen;
	initial = memory;
	count = 0;
	stores[WRITER].count = 0;
}

static bool has_value(const struct access *access, const void *value)
{
	return !memcmp(access->value, value, access->size);
}

/* Leaves the value in the memory: a CPU that has seen it cannot see an older one. */
void order_load(struct access load)
{
	const struct stores *theirs = &stores[!load.cpu];
	const void *values[ACCESSES + 1] = { load.place };
	unsigned int choices = 1;

	for (int i = 0; i < theirs->count; i++)
		if (theirs->all[i].place == load.place && !has_value(&theirs->all[i], load.place))
			values[choices++] = theirs->all[i].value;
	memcpy(load.value, values[search_choose(search, choices)], load.size);
	memcpy(load.place, load.value, load.size);
	assert(count < ACCESSES);
	trace[count++] = load;
}

/* Notes a store that has been made. */
void order_store(struct access store)
{
	struct stores *ours = &stores[store.cpu];

	memcpy(store.value, store.place, store.size);
	assert(count < ACCESSES && ours->count < ACCESSES);
	trace[count++] = store;
	for (int i = 0; i < ours->count; i++)
		if (ours->all[i].place == store.place && has_value(&ours->all[i], store.value))
			return;
	ours->all[ours->count++] = store;
	has_learnt |= store.cpu == OTHER;
}

/* Whether the writer's loads have new values to take since the last call. */
bool order_has_learnt(void)
{
	bool had_learnt = has_learnt;

	has_learnt = false;
	return had_learnt;
}

static bool stores_to(int i, const void *place)
{
	return trace[i].is_store && trace[i].place == place;
}

/* Chooses an order for the stores to each place, and leaves the last in the memory. */
void order_settle(void)
{
	for (int i = 0; i < count; i++) {
		int earlier = 0, turn;

		if (!trace[i].is_store)
			continue;
		for (int j = 0; j < i; j++)
			earlier += stores_to(j, trace[i].place);
		turn = trace[i].cpu == WRITER ? earlier : search_choose(search, earlier + 1);
		for (int j = 0; j < i; j++)
			trace[j].turn += stores_to(j, trace[i].place) && trace[j].turn >= turn;
		trace[i].turn = turn;
		if (turn == earlier)
			memcpy(trace[i].place, trace[i].value, trace[i].size);
	}
}

/* Chooses a store of the value that a load took. There may be none in this run. */
static bool find_source(int i)
{
	const struct access *load = &trace[i];
	int sources[ACCESSES + 1], own = INITIAL, choices = 0;
	const void *own_value = (char *)&initial + ((char *)load->place - (char *)&memory);

	for (int j = 0; j < count; j++) {
		if (!stores_to(j, load->place))
			continue;
		if (trace[j].cpu != load->cpu) {
			if (has_value(load, trace[j].value))
				sources[choices++] = trace[j].turn;
		} else if (j < i) {
			own = trace[j].turn;
			own_value = trace[j].value;
		}
	}
	if (has_value(load, own_value))
		sources[choices++] = own;
	if (choices)
		trace[i].turn = sources[search_choose(search, choices)];
	return choices;
}

static bool is_external(int i, int j)
{
	return trace[i].cpu != trace[j].cpu;
}

/* Leaves out what the other CPU has no part in. That saves time, and can only allow more. */
static void keep_conflicts(void)
{
	bool conflicts[ACCESSES] = {};
	int kept = 0;

	for (int i = 0; i < count; i++)
		for (int j = 0; j < i && trace[j].cpu != trace[i].cpu; j++)
			if (stores_to(i, trace[j].place) || stores_to(j, trace[i].place)) {
				conflicts[i] = true;
				conflicts[j] = true;
			}
	for (int i = 0; i < count; i++) {
		trace[kept] = trace[i];
		kept += conflicts[i];
	}
	count = kept;
}

static bool po(int i, int j)
{
	return i < j && !is_external(i, j);
}

static bool rf(int i, int j)
{
	return stores_to(i, trace[j].place) && !trace[j].is_store && trace[i].turn == trace[j].turn;
}

static bool rfe(int i, int j)
{
	return is_external(i, j) && rf(i, j);
}

static bool overwrite(int i, int j)
{
	return stores_to(j, trace[i].place) && trace[i].turn < trace[j].turn;
}

static bool overwrite_ext(int i, int j)
{
	return is_external(i, j) && overwrite(i, j);
}

static bool coherence(int i, int j)
{
	return trace[i].place == trace[j].place && (po(i, j) || rf(i, j) || overwrite(i, j));
}

static bool is_parted(int i, int j, enum barrier barrier)
{
	return po(i, j) && trace[i].barriers[barrier] != trace[j].barriers[barrier];
}

static bool by_mb(int i, int j)
{
	return is_parted(i, j, BARRIER_FULL);
}

static bool by_wmb(int i, int j)
{
	return trace[i].is_store && trace[j].is_store && is_parted(i, j, BARRIER_WRITE);
}

static bool by_rmb(int i, int j)
{
	return !trace[i].is_store && !trace[j].is_store && is_parted(i, j, BARRIER_READ);
}

static bool by_mb_or_release(int i, int j)
{
	return by_mb(i, j) || (po(i, j) && trace[j].is_store && trace[j].is_ordered);
}

static bool by_acquire(int i, int j)
{
	return po(i, j) && !trace[i].is_store && trace[i].is_ordered;
}

static bool ppo(int i, int j)
{
	return po(i, j) && (by_mb_or_release(i, j) || by_acquire(i, j) || by_wmb(i, j) ||
			    by_rmb(i, j) || overwrite(i, j));
}

static bool has(const struct relation *pairs, int i, int j)
{
	return pairs->rows[i] >> j & 1;
}

static void put(struct relation *pairs, int i, int j, bool is_related)
{
	pairs->rows[i] |= (u64)is_related << j;
}

static inline struct relation with(struct relation pairs, bool (*holds)(int, int))
{
	for (int i = 0; i < count; i++)
		for (int j = 0; j < count; j++)
			put(&pairs, i, j, holds(i, j));
	return pairs;
}

#define all(holds) with((struct relation){}, holds)

/* first ; second */
static struct relation then(struct relation first, struct relation second)
{
	struct relation both = {};

	for (int i = 0; i < count; i++)
		for (int j = 0; j < count; j++)
			if (has(&first, i, j))
				both.rows[i] |= second.rows[j];
	return both;
}

/* pairs? */
static struct relation maybe(struct relation pairs)
{
	for (int i = 0; i < count; i++)
		put(&pairs, i, i, true);
	return pairs;
}

/* pairs+ */
static struct relation repeated(struct relation pairs)
{
	for (int j = 0; j < count; j++)
		for (int i = 0; i < count; i++)
			if (has(&pairs, i, j))
				pairs.rows[i] |= pairs.rows[j];
	return pairs;
}

static bool has_cycle(struct relation pairs)
{
	pairs = repeated(pairs);
	for (int i = 0; i < count; i++)
		if (has(&pairs, i, i))
			return true;
	return false;
}

static bool is_consistent(void)
{
	struct relation maybe_rfe, cumul_fence, prop, hb;

	if (has_cycle(all(coherence)))
		return false;

	maybe_rfe = maybe(all(rfe));
	cumul_fence = with(then(maybe_rfe, all(by_mb_or_release)), by_wmb);
	prop = then(then(maybe(all(overwrite_ext)), maybe(repeated(cumul_fence))), maybe_rfe);
	hb = with(all(ppo), rfe);
	for (int i = 0; i < count; i++)
		for (int j = 0; j < count; j++)
			put(&hb, i, j, i != j && !is_external(i, j) && has(&prop, i, j));
	/* The second is pb. */
	return !has_cycle(hb) && !has_cycle(then(then(prop, all(by_mb)), maybe(repeated(hb))));
}

static bool is_read(int i)
{
	for (int j = 0; j < count; j++)
		if (rf(i, j))
			return true;
	return false;
}

/* Drops an access without which the run is still forbidden, if there is one. */
static bool shrink(void)
{
	for (int i = count - 1; i >= 0; i--) {
		const struct access dropped = trace[i];
		size_t rest = (count - i - 1) * sizeof(*trace);

		if (is_read(i))
			continue;
		memmove(&trace[i], &trace[i + 1], rest);
		count--;
		if (!is_consistent())
			return true;
		memmove(&trace[i + 1], &trace[i], rest);
		count++;
		trace[i] = dropped;
	}
	return false;
}

/* @for_herd also prints the run as a litmus test; if it is forbidden, only the part that is. */
bool order_is_allowed(bool for_herd)
{
	bool is_allowed;

	for (int i = 0; i < count; i++)
		if (!trace[i].is_store && !find_source(i))
			return false;
	keep_conflicts();
	assert(count <= 64);
	is_allowed = is_consistent();
	if (for_herd) {
		while (!is_allowed && shrink())
			;
		herd_print(trace, count, is_allowed);
	}
	return is_allowed;
}

void order_print(void)
{
	static const char *const verbs[2][2] = { { "loads", "acquires" },
						 { "stores", "releases" } };

	for (int i = 0; i < count; i++) {
		const struct access *access = &trace[i];
		unsigned long long word = 0;

		memcpy(&word, access->value, min(access->size, sizeof(word)));
		printf("%s %s %#llx at offset %td\n", access->cpu == WRITER ? "writer" : "other",
		       verbs[access->is_store][access->is_ordered], word,
		       (char *)access->place - (char *)&memory);
	}
}
