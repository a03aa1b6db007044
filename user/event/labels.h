/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The names that a print format gives to bits or values, through __print_flags() or
 * __print_symbolic(). Task states and softirq numbers differ between kernels, so they come from
 * there.
 */
#ifndef EVENT_LABELS_H
#define EVENT_LABELS_H

#include <stdint.h>

#include <traceevent/event-parse.h>

#define STATE_LETTERS_SIZE 32

struct labels;

int labels_create(struct labels **result, const struct tep_event *format);
const char *labels_find(const struct labels *labels, uint64_t value);
void labels_spell_state(const struct labels *labels, uint64_t state,
			char letters[STATE_LETTERS_SIZE]);

#endif
