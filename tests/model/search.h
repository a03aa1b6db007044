/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a function once for each sequence of choices that it can make. */
#ifndef MODEL_SEARCH_H
#define MODEL_SEARCH_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SEARCH_CHOICES 1024

/**
 * struct search - a depth-first search, which goes back by running again from the start
 * @choices: those of this run
 * @made: how many it has made
 * @known: how many it has to repeat from the run before
 * @abandon: ends the run
 */
struct search {
	struct {
		uint8_t taken;
		uint8_t count;
	} choices[SEARCH_CHOICES];
	size_t made;
	size_t known;
	jmp_buf abandon;
};

void search_run(struct search *search, void (*run)(void));
unsigned int search_choose(struct search *search, unsigned int count);
void search_visit(struct search *search, uint64_t state);
uint64_t search_hash(uint64_t hash, const void *data, size_t size);
size_t search_states(void);

static inline bool search_is_repeating(const struct search *search)
{
	return search->made < search->known;
}

static inline uint64_t search_mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15 + 1;
	return hash ^ hash >> 29;
}

#endif
