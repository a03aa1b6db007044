// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <string.h>

#include "search.h"

#ifndef SEARCH_SLOTS
#define SEARCH_SLOTS (1 << 23)
#endif

static uint64_t visited[SEARCH_SLOTS];
static size_t states;

static bool go_back(struct search *search)
{
	for (search->known = search->made; search->known; search->known--)
		if (++search->choices[search->known - 1].taken <
		    search->choices[search->known - 1].count)
			return true;
	return false;
}

void search_run(struct search *search, void (*run)(void))
{
	search->known = 0;
	do {
		search->made = 0;
		if (!setjmp(search->abandon))
			run();
	} while (go_back(search));
}

/* Returns each number below @count in some run. */
unsigned int search_choose(struct search *search, unsigned int count)
{
	if (search->made == SEARCH_CHOICES)
		errx(1, "a run does not end");
	if (!search_is_repeating(search)) {
		search->choices[search->made].taken = 0;
		search->choices[search->made].count = count;
	}
	return search->choices[search->made++].taken;
}

/* Abandons the run if another has been in @state, the hash of all that decides its future. */
void search_visit(struct search *search, uint64_t state)
{
	size_t slot = state % SEARCH_SLOTS;

	for (; visited[slot]; slot = (slot + 1) % SEARCH_SLOTS)
		if (visited[slot] == state)
			longjmp(search->abandon, 1);
	if (++states > SEARCH_SLOTS / 8 * 7)
		errx(2, "too many states; raise SEARCH_SLOTS");
	visited[slot] = state;
}

/* @size is a multiple of eight. */
uint64_t search_hash(uint64_t hash, const void *data, size_t size)
{
	for (size_t at = 0; at < size; at += sizeof(hash)) {
		uint64_t word;

		memcpy(&word, (const char *)data + at, sizeof(word));
		hash = search_mix(hash, word);
	}
	return hash;
}

size_t search_states(void)
{
	return states;
}
