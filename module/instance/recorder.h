/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRACER_INSTANCE_RECORDER_H
#define KTRACER_INSTANCE_RECORDER_H

#include "instance/instance.h"

/**
 * struct ktracer_settings - a change to the flight recorder
 * @list: the new list; with no events, the old one stays
 * @formats_at: the bytes of formats that the types in @list were chosen after
 * @size: the new bytes per ring, or 0 to keep them
 * @clear: start again with empty rings
 */
struct ktracer_settings {
	struct ktracer_list list;
	size_t formats_at;
	size_t size;
	bool clear;
};

int ktracer_recorder_set(const struct ktracer_settings *settings, struct ktracer_error *error);
void ktracer_recorder_destroy(void);
struct ktracer_instance *ktracer_recorder_lock(void);
void ktracer_recorder_unlock(void);

#endif
