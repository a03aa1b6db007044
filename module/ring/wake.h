/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_RING_WAKE_H
#define KTRACER_RING_WAKE_H

#include <linux/types.h>

struct wait_queue_head;

/* Whoever waits for a ring in stream mode to fill, or for a trigger. */
extern struct wait_queue_head ktracer_readers;

int ktracer_wake_init(void);
void ktracer_wake_exit(void);
void ktracer_wake_readers(void);
void ktracer_wake_hold(bool is_held);

#endif
