/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_INSTANCE_ANCHOR_H
#define KTRACER_INSTANCE_ANCHOR_H

#include "ring/buffer.h"

struct ktracer_instance;

/* The formats that every instance starts with, and the text of the syscalls file. */
extern struct ktracer_buffer ktracer_formats_text, ktracer_syscalls_text;

int ktracer_anchor_init_texts(void);
void ktracer_anchor_destroy_texts(void);
int ktracer_anchor_create(struct ktracer_instance *instance);
void ktracer_anchor_promote(struct ktracer_instance *instance);
void ktracer_anchor_update(struct ktracer_instance *instance);
void ktracer_anchor_destroy(struct ktracer_instance *instance);

#endif
