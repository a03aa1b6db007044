/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A worker's child. It sends one byte once its survey is complete. Then it answers each index of a
 * lane with the size of a batch, and that batch; both numbers have 32 bits.
 */
#ifndef SOURCE_DAT_CHILD_H
#define SOURCE_DAT_CHILD_H

#include <ktracer/record.h>

#include "source/dat/worker.h"
#include "source/guard.h"

/* At the latest, a batch ends with the event that takes it past this. */
#define DAT_BATCH_FULL (64 << 10)
#define DAT_BATCH_MAX (DAT_BATCH_FULL + sizeof(struct dat_record) + KTRACER_EVENT_MAX + 8)

extern const struct guard dat_guard;

/* Each returns false if the other side has gone. */
bool dat_transmit(int socket, const void *data, size_t size);
bool dat_receive(int socket, void *data, size_t size);

void dat_child_run(const struct dat_worker *worker, const struct dat_header *header, int socket);

#endif
