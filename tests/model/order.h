/* SPDX-License-Identifier: GPL-2.0-only */
/* The accesses of two CPUs, and whether weak memory order can give them their values. */
#ifndef MODEL_ORDER_H
#define MODEL_ORDER_H

#include "model.h"

enum cpu {
	WRITER,
	OTHER
};

/**
 * struct access - a load or a store
 * @place: in the memory
 * @size: bytes; all accesses to a place have the same
 * @value: what was loaded or stored
 * @cpu: by whom
 * @is_store: or else a load
 * @is_ordered: a store releases, a load acquires
 * @barriers: how many of each kind came before it
 * @turn: a store's among those to its place, from 0; a load has that of the store that it reads
 */
struct access {
	void *place;
	size_t size;
	char value[RECORD];
	enum cpu cpu;
	bool is_store;
	bool is_ordered;
	unsigned int barriers[BARRIERS];
	int turn;
};

void order_forget(void);
void order_begin(struct search *search);
void order_load(struct access load);
void order_store(struct access store);
void order_settle(void);
bool order_is_allowed(bool for_herd);
bool order_has_learnt(void);
void order_print(void);

#endif
